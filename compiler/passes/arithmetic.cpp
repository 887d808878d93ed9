#include "compiler/passes/arithmetic.h"

namespace tensim::compiler {

Value overflowing_as(Operation* op, Value value) {
  if (const Attribute mark = op->getAttr(kHas64Bits)) value.getDefiningOp()->setAttr(kHas64Bits, mark);
  return value;
}

bool must_be_exact(Operation* op) {
  auto embedding = dyn_cast<ttir::EmbeddingOp>(op);
  return op->hasAttr(kExact) || element_of(embedding ? embedding.getTable() : op->getOperand(0)).isInteger();
}

bool is_product(Operation* op) {
  const StringRef name = op->getName().stripDialect();
  return isa<ttir::MatmulOp, ttir::LinearOp, ttir::DotGeneralOp>(op) || name.starts_with("conv") ||
         name.contains("dot_product_attention");
}

bool is_max_pool(Operation* op) {
  auto pooling = dyn_cast<ttir::PoolingOp>(op);
  return pooling ? pooling.getPoolingMethod() == "Max" : isa<ttir::MaxPool2dOp>(op);
}

bool only_selects(Operation* op) {
  using namespace ttir;
  if (isa<ScatterOp, ScatterSlicesOp>(op)) {
    const auto reduce = op->getAttrOfType<mlir::StringAttr>("reduce");
    return !reduce || reduce == "max" || reduce == "min";
  }
  if (auto upsample = dyn_cast<UpsampleOp>(op)) return upsample.getMode() == "nearest";
  return isa<ReshapeOp, PermuteOp, TransposeOp, ConcatOp, RepeatOp, RepeatInterleaveOp, BroadcastOp, PadOp, SliceOp,
             SliceDynamicOp, IndexOp, IndexSelectOp, ReverseOp, EmbeddingOp, GatherOp, GatherDimOp, WhereOp, MaximumOp,
             MinimumOp, ClampOp, ClampTensorOp, ReluOp, Relu6Op, MaxOp, MinOp, TopKOp, SortOp, InPlaceOp, AllGatherOp,
             AllToAllOp, CollectivePermuteOp, MeshPartitionOp>(op) ||
         is_max_pool(op);
}

bool is_comparison(Operation* op) {
  using namespace ttir;
  return isa<EqualOp, NotEqualOp, LessOp, LessEqualOp, GreaterOp, GreaterEqualOp>(op);
}

std::optional<double> stated_number(Value value) {
  while (llvm::isa_and_present<ttir::BroadcastOp, ttir::ReshapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  if (auto full = value.getDefiningOp<ttir::FullOp>()) return full.getFillValue();
  auto constant = value.getDefiningOp<ttir::ConstantOp>();
  const auto dense = constant ? dyn_cast<mlir::DenseElementsAttr>(constant.getValue()) : nullptr;
  if (!dense || !dense.isSplat()) return std::nullopt;
  const Type element = dense.getElementType();
  if (!element.isInteger()) return dense.getSplatValue<mlir::FloatAttr>().getValueAsDouble();
  return dense.getSplatValue<llvm::APInt>().roundToDouble(!element.isUnsignedInteger() && !element.isInteger(1));
}

Value choose(GraphBuilder& graph, Value condition, Value a, Value b) {
  const Dims shape = *broadcast_shape(shape_of(condition), *broadcast_shape(shape_of(a), shape_of(b)));
  return graph.make<ttir::WhereOp>(type_of(a).clone(shape), condition, a, b);
}

}  // namespace tensim::compiler
