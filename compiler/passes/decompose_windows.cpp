// TTNN's pools and convolutions round what they read. Those that must not are made from slices of the padded image, one
// for each place in the window. A convolution whose window L1 cannot hold is a sum over parts of that window.
#include <llvm/ADT/TypeSwitch.h>

#include <cmath>

#include "compiler/dialects/geometry.h"
#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using kernels::Window;
using kernels::WindowAxis;

// As [N, H, W, C].
Value padded_image(GraphBuilder& graph, Value input, DimsRef order, const Window& window, double fill) {
  const Value permuted = graph.permute(input, order);
  const int64_t channels = shape_of(permuted).back();
  const Value image = graph.reshape(permuted, {window.batch, window.height.input, window.width.input, channels});
  const auto& [batch, height, width] = window;
  const Dims shape = {batch, height.padded_input(), width.padded_input(), channels};
  if (shape_of(image) == DimsRef(shape)) return image;
  const Dims padding = {0, 0, height.pad_before, height.pad_after, width.pad_before, width.pad_after, 0, 0};
  return graph.make<ttir::PadOp>(type_of(image).clone(shape), image, padding, fill);
}

Range tap(const WindowAxis& axis, int64_t place) { return {place * axis.dilation, axis.output(), axis.stride}; }

Value maximum_along(GraphBuilder& graph, Value image, int64_t dim, const WindowAxis& axis) {
  constexpr int64_t kMostTaps = 4;
  int64_t taps = axis.kernel;
  // Two shorter windows that overlap cover a long one.
  for (; taps > kMostTaps; taps -= taps / 2) {
    const int64_t shift = taps / 2 * axis.dilation;
    const int64_t count = shape_of(image)[dim] - shift;
    const Value near = graph.slice(image, dim, {0, count});
    image = graph.binary<ttir::MaximumOp>(near, graph.slice(image, dim, {shift, count}));
  }
  Value maximum = graph.slice(image, dim, tap(axis, 0));
  for (int64_t place = 1; place < taps; ++place)
    maximum = graph.binary<ttir::MaximumOp>(maximum, graph.slice(image, dim, tap(axis, place)));
  return maximum;
}

template <typename Op>
Value pool_by_slices(Op op, GraphBuilder& graph) {
  if (!is_max_pool(op) || !must_be_exact(op)) return nullptr;
  const Pool pool = *describe_pool(op);
  const Type element = element_of(op.getInput());
  const double lowest = !element.isInteger() ? -INFINITY : element.isUnsignedInteger() ? 0.0 : INT32_MIN;
  Value image = padded_image(graph, op.getInput(), pool.order, pool.window, lowest);
  image = maximum_along(graph, maximum_along(graph, image, 1, pool.window.height), 2, pool.window.width);
  image = graph.reshape(image, pick(shape_of(op), pool.order));
  return graph.typecast(graph.permute(image, inverse(pool.order)), element_of(op));
}

// Whether each tap meets a slice of the image as it stands: none is stuffed with zeros, and no window is reversed.
bool slides_plainly(Operation* op, const Convolution& convolution) {
  const auto reversal = op->getAttrOfType<mlir::DenseBoolArrayAttr>("window_reversal");
  return volume(convolution.spacing) == 1 && !(reversal && llvm::is_contained(reversal.asArrayRef(), true));
}

// A product of the image's patches and the weights. What it leaves alone, check-integers refuses.
template <typename Op>
Value convolve_integers(Op op, GraphBuilder& graph) {
  constexpr int64_t kMostTaps = 4096;
  if (!element_of(op.getInput()).isInteger() || rank_of(op) > 4) return nullptr;
  const Convolution convolution = *describe_convolution(op);
  const Window& window = convolution.window;
  const int64_t taps = window.height.kernel * window.width.kernel;
  if (!slides_plainly(op, convolution) || taps > kMostTaps) return nullptr;
  const Value image = padded_image(graph, op.getInput(), convolution.input_order, window, 0);
  const int64_t groups = convolution.groups;
  const int64_t pixels = window.output_pixels();
  const int64_t channels = shape_of(image).back() / groups;
  SmallVector<Value> slices;
  for (int64_t place = 0; place < taps; ++place) {
    const Value rows = graph.slice(image, 1, tap(window.height, place / window.width.kernel));
    const Value slice = graph.slice(rows, 2, tap(window.width, place % window.width.kernel));
    slices.push_back(graph.permute(graph.reshape(slice, {pixels, groups, channels}), {1, 0, 2}));
  }
  const Dims output = pick(shape_of(op), convolution.output_order);
  const int64_t features = output.back() / groups;
  Value weights = graph.permute(op.getWeight(), convolution.weight_order);
  weights = graph.permute(graph.reshape(weights, {groups, features, channels, taps}), {0, 3, 2, 1});
  weights = graph.reshape(weights, {groups, taps * channels, features});
  const Value product =
      graph.make<ttir::MatmulOp>(op.getType().clone({groups, pixels, features}), graph.concat(slices, 2), weights);
  Value result = graph.reshape(graph.permute(overflowing_as(op, product), {1, 0, 2}), output);
  if (op.getBias())
    result = overflowing_as(op, graph.binary<ttir::AddOp>(result, graph.reshape(op.getBias(), output.back())));
  return graph.permute(result, inverse(convolution.output_order));
}

// With few channels every core holds the weights of a whole row of the window, beside two blocks of the image.
template <typename Op>
Value convolve_by_parts(Op op, GraphBuilder& graph, const sim::Board& board) {
  using kernels::kTileSide;
  constexpr int64_t kMostParts = 1024;
  if (element_of(op.getInput()).isInteger() || rank_of(op) > 4) return nullptr;
  const Convolution convolution = *describe_convolution(op);
  const auto& [batch, height, width] = convolution.window;
  const Dims output = pick(shape_of(op), convolution.output_order);
  const int64_t channels = shape_of(op.getInput())[convolution.input_order.back()];
  const int64_t tap_bytes = round_up(channels, kernels::kChannelAlignment) * (element_of(op).isBF16() ? 2 : 4) *
                            (round_up(output.back(), kTileSide) + 2 * kTileSide);
  const int64_t room = board.l1_free().count / tap_bytes;
  if (channels >= kTileSide || width.kernel <= room * 3 / 4 || room < 2 || width.kernel > kMostParts * (room / 2) ||
      !slides_plainly(op, convolution)) {
    return nullptr;
  }
  const Value image = padded_image(graph, op.getInput(), convolution.input_order, convolution.window, 0);
  Value weights = graph.permute(op.getWeight(), convolution.weight_order);
  weights = graph.reshape(weights, join({shape_of(weights).take_front(2), height.kernel, width.kernel}));
  mlir::NamedAttrList attributes;
  attributes.set("stride", graph.builder().getDenseI64ArrayAttr({height.stride, width.stride}));
  attributes.set("dilation", graph.builder().getDenseI64ArrayAttr({height.dilation, width.dilation}));
  attributes.set("groups", graph.builder().getI64IntegerAttr(convolution.groups));
  const Type type = op.getType().clone({batch, height.output(), width.output(), output.back()});
  const int64_t most = ceil_div(width.kernel, ceil_div(width.kernel, room / 2));
  Value sum;
  for (int64_t first = 0; first < width.kernel; first += most) {
    const int64_t taps = std::min(most, width.kernel - first);
    const int64_t pixels = (width.output() - 1) * width.stride + (taps - 1) * width.dilation + 1;
    SmallVector<Value> operands = {graph.slice(image, 2, {first * width.dilation, pixels}),
                                   graph.slice(weights, 3, {first, taps})};
    if (first == 0 && op.getBias()) operands.push_back(graph.reshape(op.getBias(), {1, 1, 1, output.back()}));
    const Value term = graph.make<ttir::Conv2dOp>(type, operands, attributes.getAttrs());
    sum = sum ? graph.binary<ttir::AddOp>(sum, term) : term;
  }
  return graph.permute(graph.reshape(sum, output), inverse(convolution.output_order));
}

}  // namespace

LogicalResult decompose_windows(FuncOp function, const Target& target) {
  for (Operation& op : function.front()) {
    if (isa<ttir::AvgPool2dOp, ttir::PoolingOp>(op) && !is_max_pool(&op) && must_be_exact(&op))
      return op.emitOpError() << "sums integers, which TTNN's pools would round to bf16. Cast them to floats first";
  }
  return Rules(function)
      .add(pool_by_slices<ttir::MaxPool2dOp>)
      .add(pool_by_slices<ttir::PoolingOp>)
      .add(convolve_integers<ttir::Conv1dOp>)
      .add(convolve_integers<ttir::Conv2dOp>)
      .add(convolve_integers<ttir::ConvolutionOp>)
      .add_untyped([&](Operation* op, GraphBuilder& graph) {
        return llvm::TypeSwitch<Operation*, Value>(op)
            .Case<ttir::Conv1dOp, ttir::Conv2dOp, ttir::ConvolutionOp>(
                [&](auto typed) { return convolve_by_parts(typed, graph, target.board); })
            .Default(Value());
      })
      .apply();
}

}  // namespace tensim::compiler
