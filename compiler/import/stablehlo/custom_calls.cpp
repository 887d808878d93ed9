// The custom calls for attention and caches that TT-XLA's torch.ops.tt write.
#include "compiler/import/stablehlo/settings.h"

namespace tensim::compiler::stablehlo {
namespace {

// Null stands for an operand that is absent.
struct Attended {
  Value mask, positions, page_table, sink;
};

template <typename Op, typename... Unset>
Value attend(Lowering& op, const Settings& settings, Attended given) {
  const bool is_causal = settings.flag("is_causal", !given.mask);
  const std::optional<double> scale = settings.real("scale");
  const std::optional<int64_t> window = settings.integer("sliding_window_size");
  if (given.positions) given.positions = op.reshape(given.positions, volume(shape_of(given.positions)));
  mlir::Builder& builder = op.builder();
  return checked(op.make<Op>(op.result(), op.in[0], op.in[1], op.in[2], given.mask, given.positions, given.page_table,
                             given.sink, builder.getBoolAttr(is_causal),
                             scale ? builder.getF64FloatAttr(*scale) : nullptr,
                             window ? builder.getI64IntegerAttr(*window) : nullptr, Unset()...));
}

// From the fifth operand on, one for each of these flags that is set.
Values flagged_operands(Lowering& op, const Settings& settings, std::initializer_list<StringRef> flags) {
  Values operands;
  size_t next = 4;
  for (const StringRef flag : flags) operands.push_back(settings.flag(flag, false) ? op.in[next++] : nullptr);
  if (next != op.op->getNumOperands()) throw Refusal("its has_ attributes do not agree with its number of operands");
  return operands;
}

Value attention(Lowering& op) {
  expect_operands(op, 3, 5);
  const Settings settings(op.op,
                          {"is_causal", "scale", "sliding_window_size", "has_attention_mask", "has_attention_sink"});
  const bool has_mask =
      settings.flag("has_attention_mask", op.op->getNumOperands() > 3U + settings.flag("has_attention_sink", false));
  if (!has_mask && op.in[4]) throw Refusal("its has_ attributes do not agree with its number of operands");
  return attend<ttir::SdpaOp>(op, settings, {.mask = has_mask ? op.in[3] : nullptr, .sink = op.in[has_mask ? 4 : 3]});
}

Value decode_attention(Lowering& op) {
  expect_operands(op, 4, 6);
  const Settings settings(op.op,
                          {"is_causal", "scale", "sliding_window_size", "has_attention_mask", "has_attention_sink"});
  const Values given = flagged_operands(op, settings, {"has_attention_mask", "has_attention_sink"});
  return attend<ttir::SdpaDecodeOp, mlir::BoolAttr, mlir::IntegerAttr>(
      op, settings, {.mask = given[0], .positions = op.in[3], .sink = given[1]});
}

Value paged_attention(Lowering& op) {
  expect_operands(op, 4, 7);
  const Settings settings(op.op, {"is_causal", "scale", "sliding_window_size", "has_attention_mask",
                                  "has_cur_pos_tensor", "has_attention_sink"});
  const Values given =
      flagged_operands(op, settings, {"has_attention_mask", "has_cur_pos_tensor", "has_attention_sink"});
  return attend<ttir::PagedSdpaDecodeOp, mlir::BoolAttr, mlir::IntegerAttr>(op, settings,
                                                                            {given[0], given[1], op.in[3], given[2]});
}

// TTNN overwrites the cache, so it is given a copy if the program goes on to read the old contents.
Value writable_cache(Lowering& op) {
  const bool is_read_later = llvm::any_of(op.op->getOperand(0).getUsers(), [&](Operation* user) {
    Operation* beside = op.op->getBlock()->findAncestorOpInBlock(*user);
    return beside == nullptr || op.op->isBeforeInBlock(beside);
  });
  return is_read_later ? op.apply("multiply", op.in[0], 1) : op.in[0];
}

int64_t first_user(Lowering& op) { return Settings(op.op, {"batch_offset"}).integer("batch_offset").value_or(0); }

Value update_cache(Lowering& op) {
  expect_operands(op, 3, 3);
  return checked(op.make<ttir::UpdateCacheOp>(op.result(), writable_cache(op), op.in[1], op.in[2], first_user(op)));
}

Value fill_cache(Lowering& op) {
  expect_operands(op, 2, 2);
  return checked(op.make<ttir::FillCacheOp>(op.result(), writable_cache(op), op.in[1], nullptr, first_user(op)));
}

Value paged_update_cache(Lowering& op) {
  expect_operands(op, 3, 4);
  if (Settings(op.op, {"share_cache"}).flag("share_cache", false)) throw Refusal("share_cache is not modelled");
  return checked(op.make<ttir::PagedUpdateCacheOp>(op.result(), writable_cache(op), op.in[1], op.in[2], op.in[3]));
}

Value paged_fill_cache(Lowering& op) {
  expect_operands(op, 3, 4);
  const Settings none(op.op, {});
  return checked(op.make<ttir::PagedFillCacheOp>(op.result(), writable_cache(op), op.in[1], op.in[2], op.in[3]));
}

}  // namespace

void add_custom_calls(RuleTable& rules) {
  rules.add("tt.fill_cache", fill_cache);
  rules.add("tt.paged_fill_cache", paged_fill_cache);
  rules.add("tt.paged_scaled_dot_product_attention_decode", paged_attention);
  rules.add("tt.paged_update_cache", paged_update_cache);
  rules.add("tt.scaled_dot_product_attention", attention);
  rules.add("tt.scaled_dot_product_attention_decode", decode_attention);
  rules.add("tt.update_cache", update_cache);
}

}  // namespace tensim::compiler::stablehlo
