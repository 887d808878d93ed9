// The composites that Tenstorrent's front ends write, and other ops that are whole layers.
#include <llvm/ADT/SetVector.h>

#include "compiler/import/stablehlo/settings.h"

namespace tensim::compiler::stablehlo {
namespace {

double epsilon_of(Lowering& op) { return cast<mlir::FloatAttr>(attribute(op.op, "epsilon")).getValueAsDouble(); }

Value gelu(Lowering& op, bool by_tanh) {
  expect_operands(op, 1, 1);
  const mlir::StringAttr tanh = op.builder().getStringAttr("tanh");
  const Attribute form = Settings(op.op, {"approximate"}).get("approximate");
  if (form && form != tanh && form != op.builder().getStringAttr("none"))
    throw Refusal("its approximate is neither none nor tanh");
  return checked(op.make<ttir::GeluOp>(op.result(), op.in[0], by_tanh || form == tanh ? tanh : nullptr));
}

// A norm's second and last operand may be its weight or its bias. Only the decomposition tells: it multiplies by a
// weight, and merely adds a bias.
bool has_bias_alone(Operation* op) {
  const auto name = llvm::dyn_cast_if_present<mlir::FlatSymbolRefAttr>(attribute(op, "decomposition"));
  auto body = name ? mlir::SymbolTable::lookupNearestSymbolFrom<FuncOp>(op->getParentOfType<FuncOp>(), name) : nullptr;
  if (op->getNumOperands() != 2 || !body || body.isExternal()) return false;
  llvm::SetVector<Value> reached;
  reached.insert(body.getArgument(1));
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation* user : reached[next].getUsers()) {
      if (is(user, "add") || (is(user, "batch_norm_training") && user->getOperand(2) == reached[next])) return true;
      if (user->getNumOperands() == 1) reached.insert_range(user->getResults());
    }
  }
  return false;
}

void place_norm_operands(Lowering& op) {
  expect_operands(op, 1, 3);
  if (has_bias_alone(op.op)) std::swap(op.in[1], op.in[2]);
}

// With their defaults, the norms' settings are those of the TTIR ops.
template <typename Norm>
Value norm(Lowering& op) {
  place_norm_operands(op);
  const Settings settings(op.op, {"epsilon", "normalized_shape"});
  Dims shape = integers(settings.get("normalized_shape"));
  const Value each = op.in[1] ? op.in[1] : op.in[2];
  if (shape.empty()) shape = Dims(each ? shape_of(each) : shape_of(op.in[0]).take_back());
  return checked(
      op.make<Norm>(op.result(), op.in[0], op.in[1], op.in[2], settings.real("epsilon").value_or(1e-5), shape));
}

Value group_norm(Lowering& op) {
  place_norm_operands(op);
  const Settings settings(op.op, {"epsilon", "num_groups", "channel_dim"});
  return checked(
      op.make<ttir::GroupNormOp>(op.result(), op.in[0], op.in[1], op.in[2], settings.real("epsilon").value_or(1e-12),
                                 settings.needed_integer("num_groups"), settings.integer("channel_dim").value_or(3)));
}

// It is verified with the graph, which has the mesh.
Value distributed_norm(Lowering& op) {
  expect_operands(op, 1, 3);
  const Settings settings(op.op, {"epsilon", "normalized_shape", "cluster_axis"});
  return op.make<ttir::DistributedRmsNormOp>(op.result(), op.in[0], op.in[1], op.in[2],
                                             settings.needed_integer("cluster_axis"),
                                             settings.real("epsilon").value_or(1e-5));
}

// Its results are the values, the indices or both. They are in order, whether or not `sorted` asks for that.
Values composite_top_k(Lowering& op, bool gives_values, bool gives_indices) {
  expect_operands(op, 1, 1, gives_values && gives_indices ? 2 : 1);
  const Settings settings(op.op, {"k", "dim", "largest", "sorted"});
  const Type values = gives_values ? op.result() : op.result().clone(element_of(op.in[0]));
  const Type indices = gives_indices ? op.result(op.op->getNumResults() - 1) : op.result().clone(op.i32());
  const auto found =
      checked(ttir::TopKOp::create(op.builder(), op.location(), values, indices, op.in[0], settings.needed_integer("k"),
                                   settings.integer("dim").value_or(-1), settings.flag("largest", true)));
  return found->getResults().drop_front(gives_values ? 0 : 1).take_front(op.op->getNumResults());
}

Value argmax(Lowering& op) {
  expect_operands(op, 1, 1);
  const Settings settings(op.op, {"dim", "keepdim"});
  const std::optional<int64_t> dim = settings.integer("dim");
  return checked(op.make<ttir::ArgMaxOp>(op.result(), op.in[0], dim ? op.builder().getDenseI64ArrayAttr(*dim) : nullptr,
                                         settings.flag("keepdim", false)));
}

Value composite_gather(Lowering& op) {
  expect_operands(op, 2, 2);
  const int64_t dim = Settings(op.op, {"dim", "sparse_grad"}).integer("dim").value_or(0);
  return checked(op.make<ttir::GatherDimOp>(op.result(), op.in[0], op.in[1], dim));
}

Value composite_attention(Lowering& op) {
  expect_operands(op, 3, 4);
  const Settings settings(op.op, {"is_causal", "scale", "enable_gqa", "dropout_p"});
  if (settings.real("dropout_p").value_or(0) != 0) throw Refusal("dropout is not modelled");
  if (is(op.op, "composite") && !op.in[3] && !settings.get("is_causal")) throw Refusal("it may or may not be causal");
  const auto in_four = [&](Value value) {
    return op.reshape(value, with_rank(shape_of(value), std::max<int64_t>(rank_of(value), 4)));
  };
  Value mask = op.in[3];
  if (mask && element_of(mask).isInteger(1)) mask = op.where(mask, op.full({}, op.element(), 0), -INFINITY);
  const std::optional<double> scale = settings.real("scale");
  const Value attended =
      checked(op.make<ttir::SdpaOp>(op.result().clone(with_rank(op.result().getShape(), 4)), in_four(op.in[0]),
                                    in_four(op.in[1]), in_four(op.in[2]), mask ? in_four(mask) : nullptr, nullptr,
                                    nullptr, nullptr, op.builder().getBoolAttr(settings.flag("is_causal", !mask)),
                                    scale ? op.builder().getF64FloatAttr(*scale) : nullptr, nullptr));
  return op.reshape(attended, op.result().getShape());
}

Value batch_norm(Lowering& op) {
  return op.make<ttir::BatchNormOp>(op.result(), op.in[0], op.in[1], op.in[2], op.in[3], op.in[4], epsilon_of(op),
                                    integer(op.op, "feature_index"));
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
  Value normed = op.apply("multiply", {centred, op.apply("rsqrt", op.apply("add", variance, epsilon_of(op)))});
  if (number_in(op.in[1]) != 1) normed = op.apply("multiply", {normed, op.reshape(op.in[1], shape)});
  if (number_in(op.in[2]) != 0) normed = op.apply("add", {normed, op.reshape(op.in[2], shape)});
  return {normed, op.reshape(mean, shape[feature]), op.reshape(variance, shape[feature])};
}

}  // namespace

void add_composites(RuleTable& rules) {
  rules.add("batch_norm_inference", batch_norm);
  rules.add("batch_norm_training", batch_statistics);
  rules.add("tenstorrent.argmax", argmax);
  rules.add("tenstorrent.distributed_rms_norm", distributed_norm);
  rules.add("tenstorrent.gather", composite_gather);
  rules.add("tenstorrent.gather_dim", composite_gather);
  rules.add("tenstorrent.gelu", [](Lowering& op) { return gelu(op, false); });
  rules.add("tenstorrent.gelu_tanh", [](Lowering& op) { return gelu(op, true); });
  rules.add("tenstorrent.group_norm", group_norm);
  rules.add("tenstorrent.layer_norm", norm<ttir::LayerNormOp>);
  rules.add("tenstorrent.rms_norm", norm<ttir::RmsNormOp>);
  rules.add("tenstorrent.scaled_dot_product_attention", composite_attention);
  rules.add("tenstorrent.topk", [](Lowering& op) { return composite_top_k(op, true, true); });
  rules.add("tenstorrent.topk_indices", [](Lowering& op) { return composite_top_k(op, false, true); });
  rules.add("tenstorrent.topk_values", [](Lowering& op) { return composite_top_k(op, true, false); });
}

}  // namespace tensim::compiler::stablehlo
