// Writes out the ops and attributes that no pass knows, in terms of those that they do.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/TypeSwitch.h>

#include "compiler/approximations.h"
#include "compiler/dialects/geometry.h"
#include "compiler/import/ttir/raw_op.h"
#include "compiler/import/ttir/stages.h"
#include "compiler/passes/decompose_indexing.h"

namespace tensim::compiler {
namespace {

// Its input has been given its four dimensions, and now its result is.
Value unflatten_result(Operation* op, GraphBuilder& graph) {
  const kernels::Window window =
      llvm::TypeSwitch<Operation*, kernels::Window>(op)
          .Case<ttir::Conv2dOp, ttir::ConvTranspose2dOp>([](auto conv) { return describe_convolution(conv)->window; })
          .Case<ttir::MaxPool2dOp, ttir::AvgPool2dOp>([](auto pool) { return describe_pool(pool)->window; });
  op->removeAttr(kFlatResult);
  const DimsRef flat = shape_of(op->getResult(0));
  const Dims image = {window.batch, window.height.output(), window.width.output(), flat.back()};
  return graph.reshape(graph.remake(op, op->getOperands(), image), flat);
}

// Moves the padding from the window into the image.
Value pad_along(GraphBuilder& graph, Value image, int64_t dim, kernels::WindowAxis& along, bool repeats_edges) {
  const int64_t before = std::exchange(along.pad_before, 0);
  const int64_t after = std::exchange(along.pad_after, 0);
  if (before + after == 0) return image;
  const auto with_size = [&](int64_t size) {
    Dims shape(shape_of(image));
    shape[dim] = size;
    return shape;
  };
  if (!repeats_edges) {
    Dims padding(2 * rank_of(image));
    std::tie(padding[2 * dim], padding[2 * dim + 1]) = std::pair(before, after);
    return graph.make<ttir::PadOp>(type_of(image).clone(with_size(before + along.input + after)), image, padding);
  }
  SmallVector<Value> parts;
  if (before > 0) parts.push_back(graph.broadcast(graph.slice(image, dim, {0, 1}), with_size(before)));
  parts.push_back(image);
  if (after > 0) parts.push_back(graph.broadcast(graph.slice(image, dim, {along.input - 1, 1}), with_size(after)));
  return graph.concat(parts, dim);
}

// For each place in the kernel's depth, the planes that it meets are a batch of images.
Value sum_over_depth(ttir::Conv3dOp op, GraphBuilder& graph) {
  Convolution conv = *describe_convolution(op);
  kernels::WindowAxis& height = conv.window.height;
  kernels::WindowAxis& width = conv.window.width;
  const Dims result = pick(shape_of(op), conv.output_order);
  const bool repeats_edges = op.getPaddingMode() == "replicate";
  Value planes = pad_along(graph, graph.permute(op.getInput(), conv.input_order), 1, conv.depth, repeats_edges);
  if (repeats_edges) planes = pad_along(graph, pad_along(graph, planes, 2, height, true), 3, width, true);

  mlir::Builder& builder = graph.builder();
  mlir::NamedAttrList attributes;
  attributes.set("stride", builder.getDenseI64ArrayAttr({height.stride, width.stride}));
  attributes.set("dilation", builder.getDenseI64ArrayAttr({height.dilation, width.dilation}));
  attributes.set("padding", builder.getDenseI64ArrayAttr(
                                {height.pad_before, width.pad_before, height.pad_after, width.pad_after}));
  attributes.set("groups", op.getGroupsAttr());
  const int64_t batch = result[0] * result[1];
  const Type images = op.getType().clone(join({batch, DimsRef(result).drop_front(2)}));
  const DimsRef kernel = shape_of(op.getWeight());
  Value sum;
  for (int64_t place = 0; place < conv.depth.kernel; ++place) {
    const Value met = graph.slice(planes, 1, {place * conv.depth.dilation, result[1], conv.depth.stride});
    SmallVector<Value> operands = {
        graph.reshape(met, join({batch, shape_of(met).drop_front(2)})),
        graph.reshape(graph.slice(op.getWeight(), 2, {place, 1}), pick(kernel, {0, 1, 3, 4}))};
    if (place == 0 && op.getBias()) operands.push_back(op.getBias());
    const Value term = graph.make<ttir::Conv2dOp>(images, operands, attributes.getAttrs());
    note_approximation(term.getDefiningOp(),
                       "a 3D convolution is timed as a sum of 2D ones, where TTNN has ttnn.experimental.conv3d");
    sum = sum ? graph.binary<ttir::AddOp>(sum, term) : term;
  }
  return graph.permute(graph.reshape(sum, result), inverse(conv.output_order));
}

// A narrower value is worked on at the top of a word, which is where a bfloat16 lies in its float32.
Value reinterpret(ttir::BitcastConvertOp op, GraphBuilder& graph) {
  const Type from = element_of(op.getInput());
  const Type to = element_of(op);
  if (from == to) return op.getInput();
  const int spare = 32 - static_cast<int>(to.getIntOrFloatBitWidth());
  const Type f32 = graph.builder().getF32Type();
  const Type u32 = graph.builder().getIntegerType(32, /*isSigned=*/false);
  const Type word = to.isUnsignedInteger() ? u32 : graph.builder().getI32Type();
  const auto bitcast = [&](Value value, Type element) -> Value {
    return element_of(value) == element ? value : graph.make<ttir::BitcastOp>(op.getType().clone(element), value);
  };
  if (spare == 0 && from.isInteger() && to.isInteger()) return graph.typecast(op.getInput(), to);
  if (spare == 0) return bitcast(op.getInput(), to);
  Value top = graph.typecast(op.getInput(), from.isBF16() ? f32 : u32);
  if (!from.isBF16()) top = graph.binary<ttir::ShiftLeftOp>(top, graph.scalar(top, spare));
  top = bitcast(top, to.isBF16() ? f32 : word);
  note_approximation(top.getDefiningOp(), "a bitcast of 8 or 16 bits is timed as casts and shifts of 32");
  if (to.isBF16()) return graph.typecast(top, to);
  const Value places = graph.scalar(top, spare);
  return graph.typecast(to.isUnsignedInteger() ? graph.binary<ttir::LogicalShiftRightOp>(top, places)
                                               : graph.binary<ttir::ShiftRightOp>(top, places),
                        to);
}

// TTNN's call takes a mask or is causal, so the mask is made to hide the later keys too.
Value merge_causal_mask(ttir::SdpaOp op, GraphBuilder& graph) {
  if (!op.getIsCausal() || !op.getMask()) return nullptr;
  const int64_t queries = shape_of(op.getQuery())[2];
  const int64_t keys = shape_of(op.getKey())[2];
  const Type i32 = graph.builder().getI32Type();
  const Value is_later =
      graph.make<ttir::GreaterOp>(RankedTensorType::get({1, 1, queries, keys}, graph.builder().getI1Type()),
                                  graph.reshape(graph.arange({0, keys}, i32), {1, 1, 1, keys}),
                                  graph.reshape(graph.arange({0, queries}, i32), {1, 1, queries, 1}));
  const Value mask = graph.reshape(op.getMask(), with_rank(shape_of(op.getMask()), 4));
  SmallVector<Value> operands = op->getOperands();
  operands[3] = graph.make<ttir::WhereOp>(type_of(mask).clone(*broadcast_shape(shape_of(mask), shape_of(is_later))),
                                          is_later, graph.scalar(mask, -INFINITY), mask);
  op.setIsCausal(false);
  return graph.remake(op, operands, shape_of(op));
}

Value expansion_of(Operation* op, GraphBuilder& graph) {
  if (op->hasAttr(kFlatResult)) return unflatten_result(op, graph);
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](ttir::Conv3dOp conv) { return sum_over_depth(conv, graph); })
      .Case([&](ttir::BitcastConvertOp cast) { return reinterpret(cast, graph); })
      .Case([&](ttir::SdpaOp attention) { return merge_causal_mask(attention, graph); })
      .Case([&](ttir::IndexTensorOp read) { return lower_index_tensor(read, graph); })
      .Case([&](ttir::IndexPutOp write) { return lower_index_put(write, graph); })
      .Case([&](ttir::WrapIndicesOp wrap) { return lower_wrap_indices(wrap, graph); })
      // One that is not just a destination still needs its memory, so it counts as zeros.
      .Case([&](ttir::EmptyOp empty) { return graph.make<ttir::FullOp>(empty.getType(), 0.0).getResult(); })
      .Default(Value());
}

// Tenstorrent's compiler copies a weight's format to the products that use it. Here it belongs to the argument.
LogicalResult move_weight_format(Operation* product, Attribute format, FuncOp function) {
  llvm::SetVector<Value> sources;
  sources.insert(product->getOperand(1));
  bool found = false;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
  for (size_t next = 0; next < sources.size(); ++next) {
    if (Operation* maker = sources[next].getDefiningOp()) {
      sources.insert_range(maker->getOperands());
      continue;
    }
    const unsigned index = cast<BlockArgument>(sources[next]).getArgNumber();
    if (const Attribute other = function.getArgAttr(index, kWeightDtype); other && other != format) {
      return product->emitOpError() << "has the " << kWeightDtype << " " << format << ", but argument " << index
                                    << " is also given " << other << "; a weight has one format";
    }
    function.setArgAttr(index, kWeightDtype, format);
    found = true;
  }
  if (found) return success();
  return product->emitOpError() << "has a " << kWeightDtype << ", but its weight comes from no argument; make it one";
}

}  // namespace

LogicalResult expand_ops(FuncOp function) {
  for (Operation& op : llvm::make_early_inc_range(function.front().without_terminator())) {
    if (const Attribute format = op.removeAttr(kWeightDtype);
        format && failed(move_weight_format(&op, format, function)))
      return failure();
    if (isa<ttir::EmptyOp>(op) && op.use_empty()) {
      op.erase();
      continue;
    }
    if (isa<ttir::CumProdOp>(op)) note_approximation(&op, "a cumulative product is timed as a sum");
    mlir::OpBuilder builder(&op);
    GraphBuilder graph(builder, op.getLoc());
    if (const Value replacement = expansion_of(&op, graph)) {
      op.getResult(0).replaceAllUsesWith(replacement);
      op.erase();
    }
  }
  // Padding may have made a tensor too large.
  return check_types(function, ImportMode::Tool);
}

}  // namespace tensim::compiler
