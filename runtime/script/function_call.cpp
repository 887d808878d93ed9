#include "runtime/script/function_call.h"

#include <cstring>

namespace tensim::runtime::script {
namespace {

using kernels::DataType;
using kernels::MeshValues;
using kernels::Shape;
using kernels::TensorRef;
using kernels::TensorSpec;
using kernels::Values;

TensorPtr own(const TensorRef& tensor) { return std::static_pointer_cast<Tensor>(tensor); }

std::vector<TensorPtr> live_tensors(const std::vector<TensorRef>& operands) {
  std::vector<TensorPtr> tensors;
  for (const TensorRef& operand : operands) std::ignore = tensors.emplace_back(own(operand))->live_device();
  return tensors;
}

const Values& same_on_all_chips(const MeshValues& values) {
  const Values& first = values.on(0);
  for (const Values& other : values.all()) {
    kernels::require(std::memcmp(first.words(), other.words(), first.size() * sizeof(float)) == 0,
                     "the chips hold different values, and this needs one for all");
  }
  return first;
}

}  // namespace

script::Device& FunctionCall::needed_device() const {
  if (device_ == nullptr) refuse_host_tensor();
  return *device_;
}

TensorRef FunctionCall::view(const TensorRef& tensor, Shape shape) {
  return alias(*own(tensor), like(tensor, {.shape = std::move(shape)}));
}

TensorRef FunctionCall::view_of_padding(const TensorRef& tensor, Shape shape) {
  const View& seen = own(tensor)->view;
  return alias(*own(tensor), like(tensor, {.shape = shape}), {seen.contents, seen.stored, shape});
}

TensorRef FunctionCall::numbers(const Shape& values, const TensorRef& beside) {
  const TensorSpec spec{{std::ssize(values)}, DataType::Int32, kernels::Layout::RowMajor};
  Values words(spec.shape, spec.dtype);
  std::ranges::transform(values, words.words(), [](int64_t value) { return integer_word(value, DataType::Int32); });
  return alias(*own(beside), spec, whole_view({own(beside)->view.contents->id, MeshValues(words)}, spec.shape));
}

TensorRef FunctionCall::constant(const TensorSpec& spec, const std::function<Values()>& make) {
  MeshValues values;
  if (caller_.computes_values) values = MeshValues(convert(make(), spec.dtype, kernels::Rounding::Host));
  return needed_device().upload(spec, std::move(values), caller_.source);
}

TensorRef FunctionCall::converted_on_host(const TensorRef& tensor, DataType dtype, kernels::Layout layout) {
  const auto converted = [&](const Values& values) { return convert(values, dtype, kernels::Rounding::Host); };
  return host_tensor(like(tensor, {.dtype = dtype, .layout = layout}),
                     own(tensor)->read(caller_.computes_values).each(converted), own(tensor)->chips);
}

TensorRef FunctionCall::to_device(const TensorRef& tensor) {
  return script::to_device(own(tensor), needed_device(), {}, caller_.source);
}

TensorRef FunctionCall::prepared_weights(const TensorRef& weights, const kernels::PrepareConvWeights& how,
                                         TensorSpec spec) {
  MeshValues values;
  if (caller_.computes_values) {
    const std::array raw = {
        convert(same_on_all_chips(own(weights)->read(true)), DataType::Float32, kernels::Rounding::None)};
    values = MeshValues(kernels::evaluate({how, {{.dtype = spec.dtype}}}, raw, {})[0]);
  }
  TensorRef prepared = needed_device().upload(spec, std::move(values), caller_.source);
  prepared->is_prepared = true;
  return prepared;
}

void FunctionCall::deallocate(const TensorRef& tensor) { own(tensor)->deallocate(true); }

MeshValues FunctionCall::known_values(const TensorRef& tensor) {
  return caller_.computes_values && !needed_device().is_capturing() ? own(tensor)->view.values() : MeshValues();
}

std::vector<TensorRef> FunctionCall::submit(const kernels::Call& call, const std::vector<TensorRef>& operands) {
  script::Device& device = own(operands.at(0))->live_device();
  const std::vector<TensorPtr> results = device.launch(call, live_tensors(operands), caller_);
  return {results.begin(), results.end()};
}

void FunctionCall::submit_into(const kernels::Call& call, const std::vector<TensorRef>& operands,
                               const TensorRef& output) {
  const TensorPtr into = own(output);
  script::Device& device = into->live_device();
  kernels::require(into->view.shape == into->view.stored,
                   "writing to a tensor whose padding counts as rows is not modelled. Slice it first");
  const std::vector<TensorPtr> inputs = live_tensors(operands);
  device.launch(call, inputs, caller_, into);
  const auto is_written = [&](const TensorPtr& input) { return input->view.contents == into->view.contents; };
  if (std::ranges::none_of(inputs, is_written)) device.recording().forget_upload(into->view.contents->id);
}

}  // namespace tensim::runtime::script
