// TTNN's convolutions and pools take NHWC images flattened to [1, 1, N*H*W, C], and weights prepared as a matrix.
// The permutes and reshapes made here mostly cancel in commute-rearrangements.
#include "compiler/dialects/geometry.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

Value flatten(GraphBuilder& graph, Value image, DimsRef order) {
  const Value channels_last = graph.permute(image, order);
  const DimsRef shape = shape_of(channels_last);
  return graph.reshape(channels_last, {1, 1, volume(shape.drop_back()), shape.back()});
}

// Makes the TTNN op, and gives its result in the shape of `result`.
template <typename Op>
Value slide(GraphBuilder& graph, RankedTensorType result, DimsRef order, const kernels::Window& window,
            ValueRange operands, mlir::NamedAttrList attributes) {
  attributes.set("batch_size", graph.builder().getI64IntegerAttr(window.batch));
  attributes.set("height", plan::WindowAxisAttr::of(result.getContext(), window.height));
  attributes.set("width", plan::WindowAxisAttr::of(result.getContext(), window.width));
  const Dims image = pick(result.getShape(), order);
  const Type flat_type = result.clone({1, 1, window.output_pixels(), image.back()});
  const Value flat = graph.make<Op>(flat_type, operands, attributes.getAttrs());
  return graph.permute(graph.reshape(flat, image), inverse(order));
}

// From [O, I / groups, H, W] to [I, O / groups, H, W].
Value swap_channels(GraphBuilder& graph, Value weight, int64_t groups) {
  const DimsRef shape = shape_of(weight);
  const Value grouped = graph.reshape(weight, {groups, shape[0] / groups, shape[1], shape[2], shape[3]});
  return graph.reshape(graph.permute(grouped, {0, 2, 1, 3, 4}),
                       {groups * shape[1], shape[0] / groups, shape[2], shape[3]});
}

// In PyTorch's order, with a height of 1 if there is none.
Value torch_weight(GraphBuilder& graph, Operation* op, const Convolution& convolution, bool transposed) {
  Value weight = op->getOperand(1);
  if (isa<ttir::ConvTranspose2dOp>(op)) return weight;
  weight = graph.permute(weight, convolution.weight_order);
  if (const auto reversal = op->getAttrOfType<mlir::DenseBoolArrayAttr>("window_reversal")) {
    Dims reversed;
    for (auto [dim, reverse] : llvm::zip(other_axes(rank_of(weight), {0, 1}), reversal.asArrayRef())) {
      if (reverse) reversed.push_back(dim);
    }
    if (!reversed.empty()) weight = graph.make<ttir::ReverseOp>(weight.getType(), weight, reversed);
  }
  const kernels::Window& window = convolution.window;
  weight = graph.reshape(weight, join({shape_of(weight).take_front(2), window.height.kernel, window.width.kernel}));
  return transposed ? swap_channels(graph, weight, convolution.groups) : weight;
}

template <typename Op>
Value flatten_convolution(Op op, GraphBuilder& graph) {
  const Convolution convolution = *describe_convolution(op);
  const bool mirrored = isa<ttir::ConvTranspose2dOp>(*op);
  const bool transposed = mirrored || volume(convolution.spacing) > 1;
  const Value image = flatten(graph, op.getInput(), convolution.input_order);
  const int64_t channels = shape_of(op)[convolution.output_order.back()];

  Value weight = torch_weight(graph, op, convolution, transposed);
  const Type matrix =
      type_of(weight).clone(kernels::conv_weight_shape(convolution.window, shape_of(image).back(), channels));
  if (transposed) {
    weight = graph.make<plan::PrepareConvTranspose2dWeightsOp>(matrix, weight, nullptr, convolution.groups, mirrored);
  } else {
    weight = graph.make<plan::PrepareConvWeightsOp>(matrix, weight, nullptr, convolution.groups);
  }
  SmallVector<Value> operands = {image, weight};
  if (op.getBias()) operands.push_back(graph.reshape(op.getBias(), {1, 1, 1, channels}));

  mlir::NamedAttrList attributes;
  attributes.set("groups", graph.builder().getI64IntegerAttr(convolution.groups));
  if (!transposed) {
    return slide<plan::Conv2dOp>(graph, op.getType(), convolution.output_order, convolution.window, operands,
                                 attributes);
  }
  attributes.set("stride", graph.builder().getDenseI64ArrayAttr(with_rank(convolution.spacing, 2)));
  return slide<plan::ConvTranspose2dOp>(graph, op.getType(), convolution.output_order, convolution.window, operands,
                                        attributes);
}

// TTNN pools only bf16.
template <typename Call>
Value pool(GraphBuilder& graph, Operation* op, const Pool& geometry, const mlir::NamedAttrList& attributes = {}) {
  const Type bf16 = graph.builder().getBF16Type();
  const Value image = graph.typecast(flatten(graph, op->getOperand(0), geometry.order), bf16);
  RankedTensorType result = type_of(op->getResult(0));
  return graph.typecast(slide<Call>(graph, result.clone(bf16), geometry.order, geometry.window, image, attributes),
                        result.getElementType());
}

Value average(GraphBuilder& graph, Operation* op, const Pool& geometry, bool count_include_pad) {
  // TTNN runs a window over the whole image as a reduction, and in the memory of its own choice.
  const kernels::Window& window = geometry.window;
  const auto covers = [](const kernels::WindowAxis& axis) {
    return axis.kernel == axis.input && axis.padded_input() == axis.input;
  };
  if (covers(window.height) && covers(window.width)) {
    const Value image = graph.permute(op->getOperand(0), geometry.order);
    const int64_t channels = shape_of(image).back();
    const Value pixels = graph.reshape(image, {window.batch, 1, window.input_pixels() / window.batch, channels});
    const Type means = type_of(image).clone({window.batch, 1, 1, channels});
    const Value mean = graph.make<ttir::MeanOp>(means, pixels, graph.builder().getDenseI64ArrayAttr(2), true);
    return graph.typecast(graph.reshape(mean, shape_of(op->getResult(0))), element_of(op->getResult(0)));
  }
  mlir::NamedAttrList attributes;
  attributes.set("count_include_pad", graph.builder().getBoolAttr(count_include_pad));
  if (!geometry.overhang.empty()) attributes.set("overhang", graph.builder().getDenseI64ArrayAttr(geometry.overhang));
  return pool<plan::AvgPool2dOp>(graph, op, geometry, attributes);
}

Value flatten_max_pool(ttir::MaxPool2dOp op, GraphBuilder& graph) {
  return pool<plan::MaxPool2dOp>(graph, op, *describe_pool(op));
}

Value flatten_average_pool(ttir::AvgPool2dOp op, GraphBuilder& graph) {
  return average(graph, op, *describe_pool(op), op.getCountIncludePad());
}

Value flatten_pooling(ttir::PoolingOp op, GraphBuilder& graph) {
  const Pool geometry = *describe_pool(op);
  if (op.getPoolingMethod() == "Max") return pool<plan::MaxPool2dOp>(graph, op, geometry);
  const Value mean = average(graph, op, geometry, true);
  if (op.getPoolingMethod() == "Average") return mean;
  const auto pixels = static_cast<double>(volume(op.getWindowDimensions()));
  return graph.binary<ttir::MultiplyOp>(mean, graph.scalar(mean, pixels));
}

}  // namespace

LogicalResult flatten_windows(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(flatten_convolution<ttir::Conv1dOp>)
      .add(flatten_convolution<ttir::Conv2dOp>)
      .add(flatten_convolution<ttir::ConvTranspose2dOp>)
      .add(flatten_convolution<ttir::ConvolutionOp>)
      .add(flatten_max_pool)
      .add(flatten_average_pool)
      .add(flatten_pooling)
      .apply();
}

}  // namespace tensim::compiler
