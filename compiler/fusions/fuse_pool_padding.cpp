// XLA pads an image with minus infinity before a max pool, which copies it. The pool's halo pads for nothing.
#include <cmath>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

Value take_in_padding(plan::MaxPool2dOp op, Fusion& fusion) {
  auto flat = op.getInput().getDefiningOp<ttir::ReshapeOp>();
  if (!flat || rank_of(flat.getInput()) != 4) return nullptr;
  auto permute = flat.getInput().getDefiningOp<ttir::PermuteOp>();
  auto pad = (permute ? permute.getInput() : flat.getInput()).getDefiningOp<ttir::PadOp>();
  if (!pad || pad.getValue() != -INFINITY) return nullptr;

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
    if (2 * std::max(axis.pad_before, axis.pad_after) > axis.kernel) {
      return fusion.refuse("TTNN pads by at most half a window");
    }
  }
  if (!fusion.allowed()) return nullptr;
  const Value image =
      fusion.reshape(fusion.permute(pad.getInput(), order), {1, 1, volume(before) / before[3], before[3]});
  return fusion.make<plan::MaxPool2dOp>(op.getType(), image, op.getBatchSize(),
                                        plan::WindowAxisAttr::of(op.getContext(), axes[0]),
                                        plan::WindowAxisAttr::of(op.getContext(), axes[1]));
}

}  // namespace

LogicalResult fuse_pool_padding(FuncOp function, const Target& target) {
  return Fuser(function, target).add("pool-padding", take_in_padding).apply();
}

}  // namespace tensim::compiler
