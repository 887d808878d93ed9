// A product's shape, what TTNN refuses, and its launches.

#include <algorithm>

#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::kernels {

Shape product_shape(ShapeRef first, ShapeRef second, bool transpose_a, bool transpose_b) {
  if (first.empty() || second.empty()) throw Error("cannot multiply scalars; use ttir.multiply");
  Shape a = copy_of(first);
  Shape b = copy_of(second);
  if (transpose_a && a.size() > 1) std::swap(a.back(), a[a.size() - 2]);
  if (transpose_b && b.size() > 1) std::swap(b.back(), b[b.size() - 2]);
  const auto batch = [](ShapeRef shape) { return shape.first(shape.size() - std::min<size_t>(shape.size(), 2)); };
  std::optional<Shape> shape = broadcast_together(batch(a), batch(b));
  if (!shape) throw Error("cannot multiply {} by {}", to_string(a), to_string(b));
  if (const int64_t height = b[batch(b).size()]; a.back() != height) {
    throw Error("cannot multiply {} by {}: the first operand's width is {}, and the second's height {}", to_string(a),
                to_string(b), a.back(), height);
  }
  if (a.size() > 1) shape->push_back(a[a.size() - 2]);
  if (b.size() > 1) shape->push_back(b.back());
  return *shape;
}

Shape shape_with_bias(ShapeRef product, ShapeRef bias) {
  const std::optional<Shape> shape = broadcast_together(product, bias);
  if (!shape) throw Error("cannot add a bias of {} to {}", to_string(bias), to_string(product));
  return *shape;
}

Refusal refusal(const Matmul& params, const Call& call) {
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled)) return "a matmul's inputs must be tilized";
  using enum UnaryFunction;
  return !params.activation || is_among(params.activation->function,
                                        {Relu, Relu6, Gelu, GeluTanh, Tanh, Sigmoid, Silu, Hardsigmoid, Softplus})
             ? nullptr
             : "a matmul fuses only relu, relu6, gelu, tanh, sigmoid, silu, hardsigmoid and softplus";
}

std::optional<std::string> integer_refusal(const Matmul& /*params*/, const Call& /*call*/) {
  return "a matmul takes no integers";
}

void expand(const Matmul& params, Expansion& expansion) {
  OpTensors tensors = expansion.call();
  for (TensorSpec& input : tensors.inputs) input = expansion.to_layout(input, Layout::Tile);
  Matmul chosen = params;
  if (!chosen.config) chosen.config = default_matmul_config(params, tensors, expansion.board());
  expansion.launch(DeviceOp(tensors, chosen));
}

Description describe(const Matmul& params, const DeviceOp& /*op*/) {
  if (!params.config) return {"Matmul", "", CheckedOn::Both};
  static constexpr std::array kVariants = {"no reuse", "batched", "2D", "1D in0", "1D in1", "DRAM-sharded"};
  const MatmulVariant variant = params.config->variant;
  return {"Matmul", kVariants.at(static_cast<size_t>(variant)),
          variant == MatmulVariant::MultiCore || variant == MatmulVariant::Reuse ? CheckedOn::Neither
          : variant == MatmulVariant::MulticastIn1                               ? CheckedOn::Blackhole
                                                                                 : CheckedOn::Both};
}

std::string approximation(const Matmul& params, const DeviceOp& /*op*/, const sim::Board& board) {
  return params.activation ? borrowed_costs(std::span(&*params.activation, 1), board) : "";
}

}  // namespace tensim::kernels
