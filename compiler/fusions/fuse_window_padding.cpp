// XLA pads an image before a max pool, and models from TensorFlow do so before a convolution, which copies it. The
// window's halo pads for nothing.
#include <cmath>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

template <typename Op>
Value take_in_padding(Op op, Fusion& fusion) {
  constexpr bool kPools = std::is_same_v<Op, plan::MaxPool2dOp>;
  const Value input = op.getInput();
  auto flat = input.getDefiningOp<ttir::ReshapeOp>();
  if (!flat || rank_of(flat.getInput()) != 4) return nullptr;
  auto permute = flat.getInput().getDefiningOp<ttir::PermuteOp>();
  auto pad = (permute ? permute.getInput() : flat.getInput()).getDefiningOp<ttir::PadOp>();
  if (!pad || pad.getValue() != (kPools ? -INFINITY : 0)) return nullptr;

  const Dims order = permute ? Dims(permute.getPermutation()) : other_axes(4);
  const Dims before = pick(shape_of(pad.getInput()), order);
  const Dims after = pick(shape_of(pad), order);
  std::array axes = {op.getHeight().value(), op.getWidth().value()};
  if (after != Dims{op.getBatchSize(), axes[0].input, axes[1].input, before[3]} || before[0] != after[0] ||
      llvm::any_of(pad.getPadding(), [](int64_t count) { return count < 0; })) {
    return nullptr;
  }
  for (auto [index, axis] : llvm::enumerate(axes)) {
    axis.input = before[index + 1];
    axis.pad_before += pad.getPadding()[2 * order[index + 1]];
    axis.pad_after += pad.getPadding()[2 * order[index + 1] + 1];
    const int64_t most = std::max(axis.pad_before, axis.pad_after);
    if (kPools && 2 * most > axis.kernel) return fusion.refuse("TTNN pads by at most half a window");
    if (most >= axis.span()) return fusion.refuse("a window would hold nothing but padding");
  }
  if (!fusion.allowed()) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  operands[0] = fusion.reshape(fusion.permute(pad.getInput(), order), {1, 1, volume(before) / before[3], before[3]});
  Op padded = cast<Op>(fusion.remake(op, operands, shape_of(op)).getDefiningOp());
  padded.setHeightAttr(plan::WindowAxisAttr::of(op.getContext(), axes[0]));
  padded.setWidthAttr(plan::WindowAxisAttr::of(op.getContext(), axes[1]));
  return padded;
}

}  // namespace

LogicalResult fuse_pool_padding(FuncOp function, const Target& target) {
  return Fuser(function, target).add("pool-padding", take_in_padding<plan::MaxPool2dOp>).apply();
}

LogicalResult fuse_conv_padding(FuncOp function, const Target& target) {
  return Fuser(function, target).add("conv-padding", take_in_padding<plan::Conv2dOp>).apply();
}

}  // namespace tensim::compiler
