#include "runtime/profile/op_text.h"

#include <fmt/core.h>

#include <array>

namespace tensim::runtime {
namespace {

using namespace kernels;

std::string list_text(const std::vector<TensorSpec>& tensors) {
  std::string text;
  for (const TensorSpec& tensor : tensors) {
    text += fmt::format("{}{} {} {} {}", text.empty() ? "" : ", ", shape_text(tensor), kernels::to_string(tensor.dtype),
                        layout_text(tensor), memory_text(tensor));
  }
  return text;
}

}  // namespace

std::string shape_text(const TensorSpec& tensor) {
  auto first = tensor.shape.begin();
  while (tensor.shape.end() - first > 2 && *first == 1) ++first;
  return kernels::to_string(Shape(first, tensor.shape.end()));
}

std::string layout_text(const TensorSpec& tensor) { return tensor.tiled() ? "tile" : "row-major"; }

std::string memory_text(const TensorSpec& tensor) {
  static constexpr std::array kLayouts = {"", " height", " width", " block"};
  std::string text =
      fmt::format("{}{}", tensor.in_dram() ? "DRAM" : "L1", kLayouts.at(static_cast<size_t>(tensor.memory.layout)));
  if (const auto& shard = tensor.memory.shard)
    text += fmt::format(" {}x[{}x{}]", shard->cores().size(), shard->height, shard->width);
  return text;
}

std::string tensors_text(const OpTensors& op) { return list_text(op.inputs) + " -> " + list_text(op.outputs); }

std::optional<std::string> fidelity_text(const DeviceOp& op) {
  if (op.traits().fidelity == UsualFidelity::Ignored || op.traits().collective) return std::nullopt;
  return boost::describe::enum_to_string(op.compute.fidelity, "");
}

}  // namespace tensim::runtime
