// A convolution of an image with few channels. Its pixels are a few bytes each, which tiles pad tenfold and the NoC
// cannot address. So the image is rearranged while its rows are long, and only then turned to put the channels last:
// the stride along one axis folds into the channels, which are padded to the NoC's alignment.
#include "compiler/dialects/calls.h"
#include "compiler/fusions/fuser.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

using kernels::kChannelAlignment;
using kernels::kTileSide;
using kernels::WindowAxis;

// An axis whose pixels are taken `factor` at a time.
struct FoldedAxis {
  explicit FoldedAxis(const WindowAxis& original) : axis(original) {
    if (original.dilation > 1 || original.stride == 1 || original.stride > original.kernel) return;
    factor = original.stride;
    axis = {.pad_before = ceil_div(original.pad_before, factor)};
    taps_before = axis.pad_before * factor - original.pad_before;
    axis.kernel = ceil_div(taps_before + original.kernel, factor);
    const int64_t reach = original.output() - 1 + axis.kernel - axis.pad_before;
    axis.input = std::min(ceil_div(original.input, factor), reach);
    axis.pad_after = reach - axis.input;
  }

  WindowAxis axis;
  int64_t factor = 1;
  int64_t taps_before = 0;  // Zeros in front of the kernel, so that each window starts on a folded pixel.
};

bool is_patches(const WindowAxis& axis) {
  return axis.kernel == axis.stride && axis.dilation == 1 && axis.padded_input() == axis.input;
}

// Cut, or padded with zeros, to `size` along `dim`. `before` of the zeros go in front.
Value resized(GraphBuilder& graph, Value tensor, int64_t dim, int64_t size, int64_t before = 0) {
  Dims shape(shape_of(tensor));
  if (size == shape[dim]) return tensor;
  if (size < shape[dim]) return graph.slice(tensor, dim, {0, size});
  Dims padding(2 * shape.size(), 0);
  padding[2 * dim] = before;
  padding[2 * dim + 1] = size - shape[dim] - before;
  shape[dim] = size;
  return graph.make<ttir::PadOp>(type_of(tensor).clone(shape), tensor, padding, 0.0);
}

Value before_reshapes(Value value) {
  while (auto reshape = value.getDefiningOp<ttir::ReshapeOp>()) value = reshape.getInput();
  return value;
}

// The [N, C, H, W] that a convolution's flat image is made from, if it is.
Value planes_of(Value flat, DimsRef planes) {
  const Value source = before_reshapes(flat);
  auto permute = source.getDefiningOp<ttir::PermuteOp>();
  if (permute && permute.getPermutation() == DimsRef{0, 2, 3, 1} && shape_of(permute.getInput()) == planes)
    return permute.getInput();
  return planes[1] == 1 ? source : nullptr;
}

// Such an argument can be uploaded in any shape, since the order of its bytes stays the same.
bool is_plain_input(Value value) {
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.hasOneUse() && role_of(argument) == TensorRole::Input &&
         !cast<FuncOp>(argument.getOwner()->getParentOp()).getArgAttr(argument.getArgNumber(), kSharding);
}

// From [N, C, H, W] to [N, H / factor, W, channels]. A channel is one of C, and within that a row.
Value fold_planes(GraphBuilder& graph, Value planes, const FoldedAxis& height, int64_t channels) {
  const Dims shape(shape_of(planes));
  const int64_t rows = height.axis.input;
  const Value split = graph.reshape(resized(graph, planes, 2, rows * height.factor),
                                    {shape[0], shape[1], rows, height.factor, shape[3]});
  const Value lines =
      graph.reshape(graph.permute(split, {0, 2, 1, 3, 4}), {shape[0], rows, shape[1] * height.factor, shape[3]});
  return graph.permute(resized(graph, lines, 2, channels), {0, 1, 3, 2});
}

// From [N, H, W * C] to [N, H, W / factor, channels]. A channel is one of `factor` columns, and within that one of C.
Value fold_lines(GraphBuilder& graph, Value lines, const FoldedAxis& width, int64_t own_channels, int64_t channels) {
  const Dims shape(shape_of(lines));
  const int64_t joined = own_channels * width.factor;
  lines = resized(graph, lines, 2, width.axis.input * joined);
  if (joined == channels) return graph.reshape(lines, {shape[0], shape[1], width.axis.input, channels});
  const Value columns = graph.reshape(graph.permute(lines, {0, 2, 1}), {shape[0], width.axis.input, joined, shape[1]});
  return graph.permute(resized(graph, columns, 2, channels), {0, 3, 1, 2});
}

// [O, C, H, W], with its channels in the order of fold_planes for `dim` 2, and of fold_lines for 3.
Value fold_weights(GraphBuilder& graph, Value weights, int64_t dim, const FoldedAxis& folded, int64_t channels) {
  Dims shape(shape_of(weights));
  weights = resized(graph, weights, dim, folded.axis.kernel * folded.factor, folded.taps_before);
  shape[dim] = folded.axis.kernel;
  Dims split = shape;
  split.insert(split.begin() + dim + 1, folded.factor);
  weights = graph.permute(graph.reshape(weights, split), dim == 2 ? Dims{0, 1, 3, 2, 4} : Dims{0, 4, 1, 2, 3});
  shape[1] *= folded.factor;
  return resized(graph, graph.reshape(weights, shape), 1, channels);
}

// Windows that do not overlap become the pixels of a 1x1 convolution, which is a matmul.
void join_patches(GraphBuilder& graph, kernels::Window& window, Value& image, Value& weights) {
  const auto [rows, columns] = std::pair(window.height.output(), window.width.output());
  const auto [down, across] = std::pair(window.height.kernel, window.width.kernel);
  const int64_t channels = shape_of(image).back();
  image = resized(graph, resized(graph, image, 1, rows * down), 2, columns * across);
  if (down > 1)
    image = graph.permute(graph.reshape(image, {window.batch * rows, down, columns, across * channels}), {0, 2, 1, 3});
  weights = graph.reshape(graph.permute(weights, {0, 2, 3, 1}), {shape_of(weights)[0], down * across * channels, 1, 1});
  window = {window.batch, {.input = rows}, {.input = columns}};
}

Value fold_stem(plan::Conv2dOp op, Fusion& fusion) {
  kernels::Window window = window_of(op);
  const int64_t own_channels = shape_of(op.getInput()).back();
  const bool has_patches = is_patches(window.height) && is_patches(window.width);
  auto prepare = op.getWeight().getDefiningOp<plan::PrepareConvWeightsOp>();
  if (!prepare || op.getGroups() != 1 || window.is_pointwise() || own_channels >= kTileSide ||
      (own_channels % kChannelAlignment == 0 && !has_patches)) {
    return nullptr;
  }
  const Dims shape = {window.batch, own_channels, window.height.input, window.width.input};
  const Value planes = planes_of(op.getInput(), shape);
  if (!planes && !is_plain_input(before_reshapes(op.getInput()))) return nullptr;
  WindowAxis& axis = planes ? window.height : window.width;
  const FoldedAxis folded(axis);
  if (folded.axis.input < 1 || folded.axis.pad_before < 0 || folded.axis.pad_after < 0 || !fusion.allowed())
    return nullptr;

  const int64_t channels = round_up(own_channels * folded.factor, kChannelAlignment);
  Value image = planes ? fold_planes(fusion, fusion.reshape(planes, shape), folded, channels)
                       : fold_lines(fusion, fusion.reshape(op.getInput(), {shape[0], shape[2], shape[3] * shape[1]}),
                                    folded, own_channels, channels);
  Value weights = fold_weights(fusion, prepare.getWeight(), planes ? 2 : 3, folded, channels);
  axis = folded.axis;
  if (has_patches) join_patches(fusion, window, image, weights);

  const int64_t depth = shape_of(weights)[1];
  SmallVector<Value> sources = prepare->getOperands();
  sources[0] = weights;
  SmallVector<Value> operands = op->getOperands();
  operands[0] = fusion.reshape(image, {1, 1, window.input_pixels(), depth});
  operands[1] = fusion.remake(prepare, sources, kernels::conv_weight_shape(window, depth, shape_of(op).back()));
  auto conv = fusion.remake(op, operands, shape_of(op)).getDefiningOp<plan::Conv2dOp>();
  conv.setHeightAttr(plan::WindowAxisAttr::of(op.getContext(), window.height));
  conv.setWidthAttr(plan::WindowAxisAttr::of(op.getContext(), window.width));
  return conv;
}

// A channels-last input goes up in the long rows that fold_lines reads, and not pixel by pixel.
void upload_in_lines(BlockArgument argument) {
  if (!is_plain_input(argument) || rank_of(argument) != 4 || shape_of(argument).back() >= kTileSide) return;
  auto reshape = dyn_cast<ttir::ReshapeOp>(*argument.user_begin());
  if (!reshape || shape_of(reshape).back() <= shape_of(argument).back()) return;
  argument.setType(reshape.getType());
  reshape.replaceAllUsesWith(argument);
  reshape.erase();
}

}  // namespace

LogicalResult fold_stems(FuncOp function, const Target& target) {
  if (function.getOps<plan::Conv2dOp>().empty()) return success();
  SmallVector<BlockArgument> images;
  for (plan::Conv2dOp conv : function.getOps<plan::Conv2dOp>()) {
    if (auto argument = dyn_cast<BlockArgument>(before_reshapes(conv.getInput()))) images.push_back(argument);
  }
  if (failed(Fuser(function, target).add("fold", fold_stem).with_canonicalization().apply())) return failure();
  if (!is_switched_off(target.options, "fold")) llvm::for_each(images, upload_in_lines);
  update_signature(function);
  return fold_into_weights(function, target);
}

}  // namespace tensim::compiler
