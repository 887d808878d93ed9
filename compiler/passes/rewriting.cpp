#include "compiler/passes/rewriting.h"

#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace tensim::compiler {
namespace {

class RulePattern : public mlir::RewritePattern {
 public:
  RulePattern(MLIRContext* context, UntypedRule rule)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context), rule_(std::move(rule)) {}

  LogicalResult matchAndRewrite(Operation* op, mlir::PatternRewriter& rewriter) const override {
    GraphBuilder graph(rewriter, op->getLoc());
    const Replacement replacement = rule_(op, graph);
    if (!replacement) return failure();
    rewriter.replaceOp(op, replacement.values);
    return success();
  }

 private:
  UntypedRule rule_;
};

}  // namespace

Value GraphBuilder::remake(Operation* op, ValueRange operands, DimsRef shape) {
  const Type result = type_of(op->getResult(0)).clone(shape);
  return builder_
      ->create(location_, op->getName().getIdentifier(), operands, result, op->getAttrDictionary().getValue())
      ->getResult(0);
}

Value GraphBuilder::returning(Operation* op, ValueRange operands, Type element) {
  Value result = remake(op, operands, shape_of(op->getResult(0)));
  result.setType(type_of(result).clone(element));
  return typecast(result, element_of(op->getResult(0)));
}

Value GraphBuilder::in_bfloat16(Operation* op) {
  const auto is_f32 = [](Value value) { return element_of(value).isF32(); };
  if (llvm::none_of(op->getOperands(), is_f32)) return nullptr;
  const Type bf16 = builder_->getBF16Type();
  SmallVector<Value> operands;
  for (const Value operand : op->getOperands()) operands.push_back(is_f32(operand) ? typecast(operand, bf16) : operand);
  return returning(op, operands, bf16);
}

Value GraphBuilder::reshape(Value input, DimsRef shape) {
  if (shape_of(input) == shape) return input;
  return make<ttir::ReshapeOp>(type_of(input).clone(shape), input);
}

Value GraphBuilder::permute(Value input, DimsRef order) {
  if (llvm::is_sorted(order)) return input;
  return make<ttir::PermuteOp>(type_of(input).clone(pick(shape_of(input), order)), input, order);
}

Value GraphBuilder::broadcast(Value input, DimsRef shape) {
  input = reshape(input, with_rank(shape_of(input), std::ssize(shape)));
  if (shape_of(input) == shape) return input;
  return make<ttir::BroadcastOp>(type_of(input).clone(shape), input);
}

Value GraphBuilder::typecast(Value input, Type element) {
  if (element_of(input) == element) return input;
  return make<ttir::TypecastOp>(type_of(input).clone(element), input);
}

Value GraphBuilder::slice(Value input, ArrayRef<Range> ranges) {
  Dims begins;
  Dims ends;
  Dims steps;
  Dims shape;
  for (const Range& range : ranges) {
    begins.push_back(range.first);
    ends.push_back(range.first + (range.count - 1) * range.step + 1);
    steps.push_back(range.count == 1 ? 1 : range.step);
    shape.push_back(range.count);
  }
  if (shape_of(input) == DimsRef(shape)) return input;
  return make<ttir::SliceOp>(type_of(input).clone(shape), input, begins, ends, steps);
}

Value GraphBuilder::slice(Value input, int64_t dim, Range range) {
  SmallVector<Range> ranges;
  for (const int64_t size : shape_of(input)) ranges.push_back({0, size});
  ranges[dim] = range;
  return slice(input, ranges);
}

Value GraphBuilder::concat(ValueRange inputs, int64_t dim) {
  if (inputs.size() == 1) return inputs[0];
  Dims shape(shape_of(inputs[0]));
  for (const Value input : inputs.drop_front()) shape[dim] += shape_of(input)[dim];
  return make<ttir::ConcatOp>(type_of(inputs[0]).clone(shape), inputs, dim);
}

Value GraphBuilder::widened(Value tensor, int64_t width) {
  const Dims padding = {0, 0, 0, 0, 0, 0, 0, width - shape_of(tensor)[3]};
  const Type wider = type_of(tensor).clone(join({shape_of(tensor).drop_back(), width}));
  return padding.back() == 0 ? tensor : make<ttir::PadOp>(wider, tensor, padding);
}

Value GraphBuilder::full(DimsRef shape, Type element, double value) {
  return make<ttir::FullOp>(RankedTensorType::get(shape, element), value);
}

Value GraphBuilder::scalar(Value like, double value) { return full(Dims(rank_of(like), 1), element_of(like), value); }

Value GraphBuilder::integer_constant(RankedTensorType type, DimsRef values) {
  const auto bits =
      llvm::map_to_vector(values, [&](int64_t value) { return llvm::APInt(type.getElementTypeBitWidth(), value); });
  return make<ttir::ConstantOp>(type, mlir::DenseElementsAttr::get(type, bits));
}

Value GraphBuilder::arange(Range range, Type element) {
  return make<ttir::ArangeOp>(RankedTensorType::get({range.count}, element), range.first,
                              range.first + range.count * range.step, range.step, int64_t{0});
}

void add_untyped_rule(mlir::RewritePatternSet& patterns, UntypedRule rule) {
  patterns.add<RulePattern>(patterns.getContext(), std::move(rule));
}

Rules& Rules::add_untyped(UntypedRule rule) {
  add_untyped_rule(patterns_, std::move(rule));
  return *this;
}

Rules& Rules::add_decompositions(DecomposedIn pass) {
  return add_untyped([pass](Operation* op, GraphBuilder& graph) {
    auto row = dyn_cast<TtirOp>(op);
    return row ? row.decompose(pass, graph) : Replacement();
  });
}

Rules& Rules::with_canonicalization() {
  function_.getContext()->getLoadedDialect<ttir::TTIRDialect>()->getCanonicalizationPatterns(patterns_);
  folds_ = true;
  return *this;
}

LogicalResult Rules::apply() {
  mlir::GreedyRewriteConfig config;
  config.setUseTopDownTraversal().enableFolding(folds_).enableConstantCSE(false);
  config.setRegionSimplificationLevel(mlir::GreedySimplifyRegionLevel::Disabled);
  config.setMaxIterations(mlir::GreedyRewriteConfig::kNoLimit);
  return mlir::applyPatternsGreedily(function_.getBody(), std::move(patterns_), config);
}

void update_signature(FuncOp function) {
  function.setType(mlir::FunctionType::get(function.getContext(), function.front().getArgumentTypes(),
                                           function.front().back().getOperandTypes()));
}

}  // namespace tensim::compiler
