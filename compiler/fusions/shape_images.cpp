// Convolutions give flat, channels-last images. These spare the ops after them the way back to [N, C, H, W], whose
// small planes pad to many times their tiles.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

constexpr int kLongestSearch = 64;  // In ops.

// Whether a convolution or a pool makes `image`, through elementwise ops, with its channels in that dimension.
bool comes_from_window(Value image, int64_t channel_dim, int& budget) {
  Operation* op = image.getDefiningOp();
  if (op == nullptr || rank_of(image) != 4 || --budget < 0) return false;
  if (auto permute = dyn_cast<ttir::PermuteOp>(op))
    return comes_from_window(permute.getInput(), permute.getPermutation()[channel_dim], budget);
  if (isa<plan::Conv2dOp, plan::ConvTranspose2dOp, plan::MaxPool2dOp, plan::AvgPool2dOp>(op)) return channel_dim == 3;
  // A pointwise convolution may already be a product.
  if (isa<ttir::MatmulOp, ttir::LinearOp>(op))
    return channel_dim == 3 && op->getOperand(1).getDefiningOp<plan::PrepareConvWeightsOp>();
  if (!isa<ElementwiseOp, ttir::ConcatOp, ttir::ReshapeOp>(op)) return false;
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return !is_constant(operand) && comes_from_window(operand, channel_dim, budget);
  });
}

// A reduction over the height and the width is one over the rows of [N, 1, H * W, C].
template <typename Op>
Value reduce_pixels(Op op, Fusion& fusion) {
  const DimsRef shape = shape_of(op.getInput());
  const Dims axes = reduced_axes(op.getDimArg(), std::ssize(shape));
  if (shape.size() != 4 || (axes != Dims{2, 3} && axes != Dims{1, 2})) return nullptr;
  const int64_t channel_dim = other_axes(4, axes).back();
  int budget = kLongestSearch;
  if (!comes_from_window(op.getInput(), channel_dim, budget) || !fusion.allowed()) return nullptr;
  const Value image = fusion.permute(op.getInput(), join({0, axes, channel_dim}));
  const Value pixels = fusion.reshape(image, {shape[0], 1, volume(pick(shape, axes)), shape[channel_dim]});
  const Value reduced = fusion.make<Op>(op.getType().clone({shape[0], 1, 1, shape[channel_dim]}), pixels,
                                        fusion.builder().getDenseI64ArrayAttr(2), true);
  if (!op.getKeepDim()) return fusion.reshape(reduced, shape_of(op));
  return fusion.permute(reduced, inverse(join({0, axes, channel_dim})));
}

// Small images do not end on a tile's edge, so giving each its own tiles copies them all. A pool reads the flat batch
// as it lies: each image is one row of its input, and one window.
template <typename Op>
Value pool_flat_images(Op op, Fusion& fusion) {
  constexpr int64_t kMostPixels = 256;  // A pool spreads its windows over the cores, and not the pixels of one.
  auto split = op.getInput().template getDefiningOp<ttir::ReshapeOp>();
  if (!split || rank_of(split) != 4 || reduced_axes(op.getDimArg(), 4) != Dims{2} || !element_of(split).isBF16() ||
      !element_of(op).isBF16()) {
    return nullptr;
  }
  const DimsRef shape = shape_of(split);
  const auto [images, pixels, channels] = std::tuple(shape[0], shape[2], shape[3]);
  const Dims flat = {1, 1, images * pixels, channels};
  int budget = kLongestSearch;
  if (shape_of(split.getInput()) != DimsRef(flat) || is_view(flat, shape) || pixels > kMostPixels ||
      channels % kernels::kTileSide != 0 || !comes_from_window(split.getInput(), 3, budget) || !fusion.allowed()) {
    return nullptr;
  }
  mlir::NamedAttrList attributes;
  attributes.set("batch_size", fusion.builder().getI64IntegerAttr(1));
  attributes.set("height", plan::WindowAxisAttr::of(op.getContext(), {.input = images}));
  attributes.set("width", plan::WindowAxisAttr::of(op.getContext(), {pixels, pixels, pixels}));
  attributes.set("count_include_pad", fusion.builder().getBoolAttr(true));
  Value pooled = fusion.make<plan::AvgPool2dOp>(op.getType().clone({1, 1, images, channels}),
                                                ValueRange{split.getInput()}, attributes.getAttrs());
  if (std::is_same_v<Op, ttir::SumOp>)
    pooled = fusion.binary<ttir::MultiplyOp>(pooled, fusion.scalar(pooled, static_cast<double>(pixels)));
  return fusion.reshape(pooled, shape_of(op));
}

// ttnn.batch_norm takes only planes. With the channels last, decompose-norms makes it elementwise ops.
Value normalize_pixels(plan::BatchNormOp op, Fusion& fusion) {
  int budget = kLongestSearch;
  if (!comes_from_window(op.getInput(), 1, budget) || !fusion.allowed()) return nullptr;
  const Value image = fusion.permute(op.getInput(), {0, 2, 3, 1});
  const auto row = [&](Value each) { return fusion.reshape(each, shape_of(op)[1]); };
  const Value normed = fusion.make<ttir::BatchNormOp>(image.getType(), image, row(op.getWeight()), row(op.getBias()),
                                                      row(op.getMean()), row(op.getVariance()), op.getEpsilon(), 3);
  return fusion.permute(normed, {0, 3, 1, 2});
}

// Squeeze-and-excitation scales each image's channels. As [N, 1, H * W, C], only an image's last tiles are padded, and
// not those of each of its lines.
template <typename Op>
Value scale_flat_images(Op op, Fusion& fusion) {
  if (rank_of(op) != 4) return nullptr;
  for (const Dims& order : {Dims{0, 2, 3, 1}, Dims{0, 1, 2, 3}}) {
    const Dims shape = pick(shape_of(op), order);
    const Dims each = {shape[0], 1, 1, shape[3]};
    const Dims flat = {shape[0], 1, shape[1] * shape[2], shape[3]};
    if (shape[0] == 1 || shape[1] == 1 || shape[3] == 1 || shape[2] % kernels::kTileSide == 0) continue;
    for (const auto& [image, scale] : either_way<Op>(op)) {
      int budget = kLongestSearch;
      if (rank_of(scale) != 4 || pick(shape_of(scale), order) != each || shape_of(image) != shape_of(op) ||
          !comes_from_window(image, order.back(), budget)) {
        continue;
      }
      if (!fusion.allowed()) return nullptr;
      const Value scaled = fusion.make<Op>(op.getType().clone(flat), fusion.reshape(fusion.permute(image, order), flat),
                                           fusion.reshape(fusion.permute(scale, order), each));
      return fusion.permute(fusion.reshape(scaled, shape), inverse(order));
    }
  }
  return nullptr;
}

// Dimensions that stay side by side are permuted as one, if that turns a reshape before or after into a view.
Value merge_neighbours(ttir::PermuteOp op, Fusion& fusion) {
  const DimsRef order = op.getPermutation();
  const DimsRef shape = shape_of(op.getInput());
  Dims firsts;
  Dims after;
  for (const auto [place, dim] : llvm::enumerate(order)) {
    if (place > 0 && dim == order[place - 1] + 1) {
      after.back() *= shape[dim];
    } else {
      firsts.push_back(dim);
      after.push_back(shape[dim]);
    }
  }
  if (firsts.size() == order.size() || firsts.size() < 2 || is_constant(op)) return nullptr;
  Dims merged;
  for (const int64_t first : firsts) merged.push_back(llvm::count_if(firsts, [&](int64_t dim) { return dim < first; }));
  const Dims before = pick(after, inverse(merged));

  auto first = op.getInput().getDefiningOp<ttir::ReshapeOp>();
  auto last = op->hasOneUse() ? dyn_cast<ttir::ReshapeOp>(*op->user_begin()) : nullptr;
  const DimsRef source = first && first->hasOneUse() ? shape_of(first.getInput()) : shape;
  const DimsRef sink = last ? shape_of(last) : shape_of(op);
  const auto copies = [&](DimsRef from, DimsRef to) {
    return static_cast<int>(!is_view(source, from)) + static_cast<int>(!is_view(to, sink));
  };
  if (copies(before, after) >= copies(shape, shape_of(op)) || !fusion.allowed()) return nullptr;
  return fusion.reshape(fusion.permute(fusion.reshape(op.getInput(), before), merged), shape_of(op));
}

}  // namespace

LogicalResult keep_channels_last(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("channels-last", normalize_pixels)
      .add("channels-last", scale_flat_images<ttir::MultiplyOp>)
      .add("channels-last", scale_flat_images<ttir::AddOp>)
      .apply();
}

LogicalResult fuse_global_pools(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("global-pool", reduce_pixels<ttir::SumOp>)
      .add("global-pool", reduce_pixels<ttir::MeanOp>)
      .add("global-pool", reduce_pixels<ttir::MaxOp>)
      .apply();
}

LogicalResult merge_dimensions(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("global-pool", pool_flat_images<ttir::SumOp>)
      .add("global-pool", pool_flat_images<ttir::MeanOp>)
      .add("transposes", merge_neighbours)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
