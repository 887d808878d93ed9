// The composites that Tenstorrent's front ends write, and other ops that are whole layers.
#include "compiler/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

Attribute setting(Lowering& op, StringRef name) {
  const auto all = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(attribute(op.op, "composite_attributes"));
  return all ? all.get(name) : attribute(op.op, name);
}

std::optional<double> real_setting(Lowering& op, StringRef name) {
  const auto found = llvm::dyn_cast_if_present<mlir::FloatAttr>(setting(op, name));
  return found ? std::optional(found.getValueAsDouble()) : std::nullopt;
}

// A composite's operands are not verified against its name.
void expect_operands(Lowering& op, size_t least, size_t most) {
  if (op.in.size() < least || op.in.size() > most || llvm::is_contained(op.in, Value()) || op.op->getNumResults() != 1)
    throw Refusal("it has the wrong number of operands or results");
}

Value gelu(Lowering& op, bool by_tanh) {
  expect_operands(op, 1, 1);
  by_tanh |= setting(op, "approximate") == op.builder().getStringAttr("tanh");
  return op.make<ttir::GeluOp>(op.result(), op.in[0], by_tanh ? op.builder().getStringAttr("tanh") : nullptr);
}

template <typename Norm>
Value norm(Lowering& op) {
  expect_operands(op, 1, 3);
  op.in.resize(3);
  Dims shape = integers(setting(op, "normalized_shape"));
  if (shape.empty()) shape = Dims(op.in[1] ? shape_of(op.in[1]) : shape_of(op.in[0]).take_back());
  return op.make<Norm>(op.result(), op.in[0], op.in[1], op.in[2], real_setting(op, "epsilon").value_or(1e-5), shape);
}

Value attention(Lowering& op) {
  expect_operands(op, 3, 4);
  op.in.resize(4);
  const auto in_four = [&](Value value) {
    return op.reshape(value, with_rank(shape_of(value), std::max<int64_t>(rank_of(value), 4)));
  };
  Value mask = op.in[3];
  if (mask && element_of(mask).isInteger(1)) mask = op.where(mask, op.full({}, op.element(), 0), -INFINITY);
  const std::optional<double> scale = real_setting(op, "scale");
  const Value attended = op.make<ttir::SdpaOp>(
      op.result().clone(with_rank(op.result().getShape(), 4)), in_four(op.in[0]), in_four(op.in[1]), in_four(op.in[2]),
      mask ? in_four(mask) : nullptr, nullptr, nullptr, nullptr,
      op.builder().getBoolAttr(setting(op, "is_causal") == op.builder().getBoolAttr(true)),
      scale ? op.builder().getF64FloatAttr(*scale) : nullptr, nullptr);
  return op.reshape(attended, op.result().getShape());
}

Value batch_norm(Lowering& op) {
  return op.make<ttir::BatchNormOp>(op.result(), op.in[0], op.in[1], op.in[2], op.in[3], op.in[4],
                                    *real_setting(op, "epsilon"), integer(op.op, "feature_index"));
}

// torch_xla writes LayerNorm as this.
Values batch_statistics(Lowering& op) {
  const Value x = op.in[0];
  const int64_t feature = integer(op.op, "feature_index");
  Dims shape(rank_of(x), 1);
  shape[feature] = shape_of(x)[feature];
  const auto mean_of = [&](Value value) -> Value {
    return op.make<ttir::MeanOp>(type_of(x).clone(shape), value,
                                 op.builder().getDenseI64ArrayAttr(other_axes(rank_of(x), feature)), true);
  };
  const Value mean = mean_of(x);
  const Value centred = op.apply("subtract", {x, mean});
  const Value variance = mean_of(op.apply("square", centred));
  Value normed =
      op.apply("multiply", {centred, op.apply("rsqrt", op.apply("add", variance, *real_setting(op, "epsilon")))});
  if (number_in(op.in[1]) != 1) normed = op.apply("multiply", {normed, op.reshape(op.in[1], shape)});
  if (number_in(op.in[2]) != 0) normed = op.apply("add", {normed, op.reshape(op.in[2], shape)});
  return {normed, op.reshape(mean, shape[feature]), op.reshape(variance, shape[feature])};
}

}  // namespace

void add_composites(RuleTable& rules) {
  rules.add("batch_norm_inference", batch_norm);
  rules.add("batch_norm_training", batch_statistics);
  rules.add("tenstorrent.gelu", [](Lowering& op) { return gelu(op, false); });
  rules.add("tenstorrent.gelu_tanh", [](Lowering& op) { return gelu(op, true); });
  rules.add("tenstorrent.layer_norm", norm<ttir::LayerNormOp>);
  rules.add("tenstorrent.rms_norm", norm<ttir::RmsNormOp>);
  rules.add("tenstorrent.scaled_dot_product_attention", attention);
}

}  // namespace tensim::compiler::stablehlo
