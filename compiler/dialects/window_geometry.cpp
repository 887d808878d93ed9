// Describes the convolutions and pools.
#include "compiler/dialects/geometry.h"
#include "compiler/dialects/verifiers.h"
#include "compiler/window_sizes.h"

namespace tensim::compiler {
namespace {

using kernels::WindowAxis;

// Each list has one entry for each spatial dimension.
struct Sliding {
  Dims stride;
  Dims dilation;
  Dims before;
  Dims after;
};

Dims for_each_axis(std::optional<DimsRef> given, size_t axes, int64_t otherwise) {
  if (given && given->size() != 1) return Dims(*given);
  return Dims(axes, given ? given->front() : otherwise);
}

template <typename Op>
Sliding sliding_of(Op op, size_t axes) {
  const Dims padding = for_each_axis(op.getPadding(), axes, 0);
  const DimsRef all = padding;
  const bool both_sides = all.size() == 2 * axes;
  return {for_each_axis(op.getStride(), axes, 1), for_each_axis(op.getDilation(), axes, 1),
          Dims(both_sides ? all.take_front(axes) : all), Dims(both_sides ? all.take_back(axes) : all)};
}

// StableHLO lists each dimension's two paddings together.
Sliding paired_sliding(DimsRef stride, DimsRef dilation, DimsRef padding) {
  Sliding sliding{Dims(stride), Dims(dilation)};
  for (auto [place, size] : llvm::enumerate(padding)) (place % 2 == 0 ? sliding.before : sliding.after).push_back(size);
  return sliding;
}

LogicalResult expect_list(Operation* op, StringRef what, DimsRef list, size_t axes, int64_t least) {
  // Small enough that no product of two can overflow.
  constexpr int64_t kLargest = 1 << 20;
  const auto in_range = [&](int64_t value) { return value >= least && value <= kLargest; };
  if (list.size() == axes && llvm::all_of(list, in_range)) return success();
  return op->emitOpError() << "needs " << what << " from " << least << " to " << kLargest << " for each of " << axes
                           << " dimensions";
}

LogicalResult expect_sliding(Operation* op, const Sliding& sliding, size_t axes) {
  return failure(failed(expect_list(op, "a stride", sliding.stride, axes, 1)) ||
                 failed(expect_list(op, "a dilation", sliding.dilation, axes, 1)) ||
                 failed(expect_list(op, "padding", sliding.before, axes, 0)) ||
                 failed(expect_list(op, "padding", sliding.after, axes, 0)));
}

LogicalResult expect_order(Operation* op, StringRef what, Value value, DimsRef order) {
  if (failed(expect_rank(op, what, value, std::ssize(order)))) return failure();
  if (are_distinct_axes(order, std::ssize(order))) return success();
  return op->emitOpError() << "must name each dimension of " << what << " once";
}

WindowAxis axis_of(DimsRef image, DimsRef kernel, const Sliding& sliding, size_t dim) {
  return {image[dim + 1],        kernel[dim],         sliding.stride[dim],
          sliding.dilation[dim], sliding.before[dim], sliding.after[dim]};
}

// `image` is N, the spatial dimensions and C. Checks the result, whose dimensions lie as `order` says.
FailureOr<kernels::Window> slide(Operation* op, DimsRef image, DimsRef kernel, const Sliding& sliding, DimsRef order,
                                 int64_t channels) {
  kernels::Window window{image.front()};
  Dims expected = {window.batch};
  for (size_t dim = 0; dim < kernel.size(); ++dim) {
    WindowAxis& along = dim + 1 == kernel.size() ? window.width : window.height;
    along = axis_of(image, kernel, sliding, dim);
    if (along.span() > along.padded_input()) {
      return op->emitOpError() << "has a window of " << along.span() << " over only " << along.padded_input()
                               << " padded pixels";
    }
    expected.push_back(along.output());
  }
  if (op->hasAttr(kFlatResult)) expected = {1, 1, volume(expected)};
  expected.push_back(channels);
  if (failed(expect_result(op, pick(expected, inverse(order))))) return failure();
  return window;
}

// Fills in the window. Weights of a transposed convolution divide their O by the groups, and all others their I.
FailureOr<Convolution> complete(Operation* op, Convolution convolution, const Sliding& sliding, bool divides_outputs) {
  const size_t axes = convolution.input_order.size() - 2;
  if (failed(expect_order(op, "an image", op->getOperand(0), convolution.input_order)) ||
      failed(expect_order(op, "weights", op->getOperand(1), convolution.weight_order)) ||
      failed(expect_order(op, "a result", op->getResult(0), convolution.output_order)) ||
      failed(expect_sliding(op, sliding, axes)) ||
      failed(expect_list(op, "an input dilation", convolution.spacing, axes, 1))) {
    return failure();
  }
  Dims image = pick(shape_of(op->getOperand(0)), convolution.input_order);
  const Dims weight = pick(shape_of(op->getOperand(1)), convolution.weight_order);
  const int64_t groups = convolution.groups;
  if (groups < 1 || image.back() % groups != 0 || image.back() != weight[1] * (divides_outputs ? 1 : groups) ||
      (!divides_outputs && weight[0] % groups != 0)) {
    return op->emitOpError() << "cannot apply weights of " << shape_text(shape_of(op->getOperand(1))) << " to "
                             << image.back() << " channels in " << groups << " groups";
  }
  const int64_t channels = weight[0] * (divides_outputs ? groups : 1);
  if (op->getNumOperands() > 2 && volume(shape_of(op->getOperand(2))) != channels) {
    return op->emitOpError() << "needs a bias of " << channels << " elements";
  }
  for (size_t dim = 0; dim < axes; ++dim) image[dim + 1] = (image[dim + 1] - 1) * convolution.spacing[dim] + 1;
  const auto window = slide(op, image, DimsRef(weight).drop_front(2), sliding, convolution.output_order, channels);
  if (failed(window)) return failure();
  convolution.window = *window;
  if (axes == 3) convolution.depth = axis_of(image, DimsRef(weight).drop_front(2), sliding, 0);
  return convolution;
}

template <typename Op>
Dims image_order(Op op) {
  return {op.getBatchDim(), op.getHeightDim(), op.getWidthDim(), op.getChannelDim()};
}

FailureOr<Pool> pool_over(Operation* op, DimsRef order, DimsRef kernel, const Sliding& sliding) {
  const Dims image = pick(shape_of(op->getOperand(0)), order);
  const auto window = slide(op, image, kernel, sliding, order, image.back());
  if (failed(window)) return failure();
  return Pool{Dims(order), *window};
}

template <typename Op>
FailureOr<Pool> describe_pool2d(Op op) {
  const Dims kernel = for_each_axis(op.getKernel(), 2, 1);
  Sliding sliding = sliding_of(op, 2);
  if (failed(expect_rank(op, "an NHWC image", op.getInput(), 4)) || failed(expect_list(op, "a kernel", kernel, 2, 1)) ||
      failed(expect_sliding(op, sliding, 2))) {
    return failure();
  }
  Dims overhang(op.getCeilMode() ? 2 : 0);
  for (size_t dim = 0; op.getCeilMode() && dim < 2; ++dim) {
    overhang[dim] = ceil_mode_overhang(axis_of(shape_of(op.getInput()), kernel, sliding, dim));
    sliding.after[dim] += overhang[dim];
  }
  FailureOr<Pool> pool = pool_over(op, {0, 1, 2, 3}, kernel, sliding);
  if (succeeded(pool)) pool->overhang = overhang;
  return pool;
}

}  // namespace

FailureOr<Convolution> describe_convolution(ttir::Conv1dOp op) {
  const Dims order = {op.getBatchDim(), op.getLengthDim(), op.getChannelDim()};
  return complete(op, {order, order, {0, 1, 2}, op.getGroups(), {1}}, sliding_of(op, 1), false);
}

FailureOr<Convolution> describe_convolution(ttir::Conv2dOp op) {
  const Dims order = image_order(op);
  return complete(op, {order, order, {0, 1, 2, 3}, op.getGroups(), {1, 1}}, sliding_of(op, 2), false);
}

FailureOr<Convolution> describe_convolution(ttir::Conv3dOp op) {
  // Each becomes a convolution of its own.
  constexpr int64_t kDeepestKernel = 4096;
  const Dims order = {op.getBatchDim(), op.getDepthDim(), op.getHeightDim(), op.getWidthDim(), op.getChannelDim()};
  FailureOr<Convolution> convolution =
      complete(op, {order, order, {0, 1, 2, 3, 4}, op.getGroups(), {1, 1, 1}}, sliding_of(op, 3), false);
  if (failed(convolution) || convolution->depth.kernel <= kDeepestKernel) return convolution;
  return op.emitOpError() << "has a kernel of " << convolution->depth.kernel << " planes; the limit is "
                          << kDeepestKernel;
}

FailureOr<Convolution> describe_convolution(ttir::ConvTranspose2dOp op) {
  const Sliding given = sliding_of(op, 2);
  const Dims extra = for_each_axis(op.getOutputPadding(), 2, 0);
  if (failed(expect_rank(op, "weights", op.getWeight(), 4)) || failed(expect_sliding(op, given, 2)) ||
      failed(expect_list(op, "output padding", extra, 2, 0))) {
    return failure();
  }
  Sliding stuffed{{1, 1}, given.dilation};
  for (size_t dim = 0; dim < 2; ++dim) {
    const int64_t reach = given.dilation[dim] * (shape_of(op.getWeight())[dim + 2] - 1);
    if (std::max(given.before[dim], given.after[dim] - extra[dim]) > reach) {
      return op.emitOpError() << "is not modelled with padding beyond its kernel; use less, and slice the result";
    }
    stuffed.before.push_back(reach - given.before[dim]);
    stuffed.after.push_back(reach - given.after[dim] + extra[dim]);
  }
  const Dims order = image_order(op);
  return complete(op, {order, order, {1, 0, 2, 3}, op.getGroups(), given.stride}, stuffed, true);
}

FailureOr<Convolution> describe_convolution(ttir::ConvolutionOp op) {
  const size_t rank = op.getInputOrder().size();
  if (!llvm::all_equal({rank, op.getWeightOrder().size(), op.getOutputOrder().size()}) || rank < 3 || rank > 4) {
    return op.emitOpError() << "is modelled only over one or two spatial dimensions, but its input is "
                            << shape_text(shape_of(op.getInput()));
  }
  if (op.getBatchGroupCount() != 1) return op.emitOpError() << "is not modelled with batch groups";
  if (volume(op.getInputDilation()) > 1 && volume(op.getWindowStrides()) > 1) {
    return op.emitOpError() << "is not modelled with both strides and input dilation";
  }
  const Convolution convolution{Dims(op.getInputOrder()), Dims(op.getOutputOrder()), Dims(op.getWeightOrder()),
                                op.getFeatureGroupCount(), Dims(op.getInputDilation())};
  return complete(op, convolution, paired_sliding(op.getWindowStrides(), op.getWeightDilation(), op.getPadding()),
                  false);
}

FailureOr<Pool> describe_pool(ttir::MaxPool2dOp op) { return describe_pool2d(op); }
FailureOr<Pool> describe_pool(ttir::AvgPool2dOp op) { return describe_pool2d(op); }

FailureOr<Pool> describe_pool(ttir::PoolingOp op) {
  const DimsRef kernel = op.getWindowDimensions();
  const Sliding all = paired_sliding(op.getWindowStrides(), op.getWindowDilations(), op.getPadding());
  if (failed(expect_rank(op, "an image", op.getInput(), 4)) || failed(expect_list(op, "a window", kernel, 4, 1)) ||
      failed(expect_sliding(op, all, 4))) {
    return failure();
  }
  if (!llvm::is_contained({"Max", "Average", "Sum"}, op.getPoolingMethod())) {
    return op.emitOpError() << "needs the method Max, Average or Sum";
  }
  // The batch and the channels are two dimensions that the window leaves alone.
  Dims untouched;
  for (const int64_t dim : {0, 1, 3, 2}) {
    if (kernel[dim] == 1 && all.stride[dim] == 1 && all.before[dim] + all.after[dim] == 0) untouched.push_back(dim);
  }
  if (untouched.size() < 2 || volume(op.getBaseDilations()) != 1) {
    return op.emitOpError() << "is modelled only over two dimensions, without base dilation";
  }
  const Dims spatial = other_axes(4, {untouched[0], untouched[1]});
  return pool_over(
      op, join({untouched[0], spatial, untouched[1]}), pick(kernel, spatial),
      {pick(all.stride, spatial), pick(all.dilation, spatial), pick(all.before, spatial), pick(all.after, spatial)});
}

}  // namespace tensim::compiler
