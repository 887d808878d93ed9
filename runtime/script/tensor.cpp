#include "runtime/script/tensor.h"

#include "kernels/core/script.h"
#include "kernels/values/strided.h"
#include "runtime/script/device.h"
#include "runtime/script/tensor_rules.h"

namespace tensim::runtime::script {
namespace {

using kernels::MeshValues;
using kernels::require;
using kernels::Shape;
using kernels::TensorSpec;
using kernels::Values;

// Cut, or padded with zeros.
Values resized(const Values& values, const Shape& shape) {
  const size_t rank = std::max(shape.size(), values.shape().size());
  const Shape from = kernels::with_rank(values.shape(), rank);
  const Shape to = kernels::with_rank(shape, rank);
  Shape common(rank);
  std::ranges::transform(from, to, common.begin(), std::ranges::min);
  Values result = kernels::filled(to, values.dtype(), 0);
  write_box(read_strided(values, common, kernels::strides_of(from)), result, Shape(rank, 0));
  return result.reshaped(shape);
}

}  // namespace

MeshValues View::values() const {
  return contents->values.each([&](const Values& values) {
    require(values.size() == kernels::volume(stored), "the values of reshaped convolution weights are not modelled");
    return shape == stored ? values.reshaped(stored) : resized(values.reshaped(stored), shape);
  });
}

View whole_view(Contents contents, const Shape& shape) {
  return {std::make_shared<Contents>(std::move(contents)), shape, shape};
}

Tensor::Tensor(TensorSpec spec, View view, int chips, std::shared_ptr<Device> device,
               std::shared_ptr<Allocation> allocation)
    : TensorHandle(std::move(spec), device != nullptr),
      view(std::move(view)),
      chips(chips),
      device(std::move(device)),
      allocation(std::move(allocation)) {}

void Tensor::deallocate(bool force) {
  if (force && allocation) allocation->release();
  allocation = nullptr;
}

Device& Tensor::live_device() const {
  if (!on_device) refuse_host_tensor();
  require(is_allocated(), "one of its tensors has been deallocated");
  return *device;
}

MeshValues Tensor::read(bool computes_values) const {
  if (on_device) live_device().check_not_capturing("reading a tensor");
  if (!computes_values) return {};
  require(!view.contents->values.empty(), "the tensor holds nothing until its trace has run");
  return view.values();
}

void refuse_host_tensor() { throw Error("its tensors must be on the device, and one is on the host"); }

TensorPtr host_tensor(TensorSpec spec, MeshValues values, int chips) {
  check_on_host(spec);
  spec.memory = {};
  View view = whole_view({.values = std::move(values)}, spec.shape);
  return std::make_shared<Tensor>(std::move(spec), std::move(view), chips);
}

TensorPtr alias(const Tensor& tensor, TensorSpec spec, View view) {
  return std::make_shared<Tensor>(std::move(spec), std::move(view), tensor.chips, tensor.device, tensor.allocation);
}

TensorPtr alias(const Tensor& tensor, const TensorSpec& spec) {
  require(tensor.view.shape == tensor.view.stored,
          "a view of a tensor whose padding counts as rows is not modelled. Slice it first");
  return alias(tensor, spec, {tensor.view.contents, spec.shape, spec.shape});
}

TensorPtr to_device(const TensorPtr& tensor, Device& device, const kernels::MemoryConfig& memory,
                    const compiler::Source& source) {
  if (tensor->on_device) return tensor;
  if (tensor->chips != 1 && tensor->chips != device.facts().mesh.chips())
    throw Error("the tensor is for {} chips", tensor->chips);
  return device.upload(like(tensor, {.memory = memory}), tensor->view.values(), source);
}

TensorPtr from_device(const Tensor& tensor, bool computes_values) {
  MeshValues values = tensor.read(computes_values);
  if (tensor.on_device) tensor.device->recording().note_download(tensor.view.contents->id);
  return host_tensor(tensor.spec, std::move(values), tensor.chips);
}

void copy_to_device(const Tensor& from, const Tensor& to) {
  Device& device = to.live_device();
  device.check_not_capturing("writing a tensor");
  require(!from.on_device, "the first tensor must be on the host");
  const auto form = [](const TensorSpec& spec) { return std::tie(spec.shape, spec.dtype, spec.layout); };
  require(form(from.spec) == form(to.spec), "the two tensors must have the same shape, dtype and layout");
  if (from.chips != 1 && from.chips != to.chips) throw Error("the tensor is for {} chips", from.chips);
  to.view.contents->values = from.view.values();
  device.recording().note_refill(to.view.contents->id);
}

}  // namespace tensim::runtime::script
