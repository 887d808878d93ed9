// TTIR's folders and canonicalization patterns. An op that does nothing folds away, and neighbouring reshapes,
// permutes, broadcasts and casts merge.
#include <mlir/Interfaces/FoldInterfaces.h>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"
#include "compiler/passes/strided_view.h"

namespace tensim::compiler {
namespace {

// Whether a chain of reshapes and permutes, given from last to first, leaves the elements in their order.
bool keeps_order(ArrayRef<Operation*> chain) {
  const std::optional<StridedView> view = view_through(chain);
  return view && view->runs.size() <= 1;
}

bool rearranges(Operation* op) { return llvm::isa_and_present<ttir::ReshapeOp, ttir::PermuteOp>(op); }

// A chain that keeps the order is one reshape.
template <typename Op>
Value shorten_chain(Op op, GraphBuilder& graph) {
  constexpr size_t kLongestChain = 6;
  SmallVector<Operation*> chain;
  for (Operation* link = op; rearranges(link) && chain.size() < kLongestChain;
       link = link->getOperand(0).getDefiningOp()) {
    chain.push_back(link);
  }
  const bool is_reshape = isa<ttir::ReshapeOp>(*op);
  // A view costs nothing, so it is worth keeping if its input must be made anyway.
  const bool is_free = is_reshape && is_view(shape_of(op.getInput()), shape_of(op)) && !op.getInput().hasOneUse();
  for (; !chain.empty(); chain.pop_back()) {
    const Value source = chain.back()->getOperand(0);
    const bool as_view = is_view(shape_of(source), shape_of(op));
    const bool gains =
        chain.size() > 1 ? as_view || !is_free : shape_of(source) == shape_of(op) || (as_view && !is_reshape);
    if (gains && keeps_order(chain)) return graph.reshape(source, shape_of(op));
  }
  return nullptr;
}

Value merge_permutes(ttir::PermuteOp op, GraphBuilder& graph) {
  auto first = op.getInput().getDefiningOp<ttir::PermuteOp>();
  return first ? graph.permute(first.getInput(), pick(first.getPermutation(), op.getPermutation())) : nullptr;
}

Value merge_broadcasts(ttir::BroadcastOp op, GraphBuilder& graph) {
  auto first = op.getInput().getDefiningOp<ttir::BroadcastOp>();
  return first ? graph.broadcast(first.getInput(), shape_of(op)) : nullptr;
}

// Only past a cast that loses nothing, so that values stay as the graph says.
Value merge_casts(ttir::TypecastOp op, GraphBuilder& graph) {
  const Type middle = element_of(op.getInput());
  auto first = op.getInput().getDefiningOp<ttir::TypecastOp>();
  if (!first) return nullptr;
  const Type start = element_of(first.getInput());
  const bool widens = (start.isBF16() && middle.isF32()) ||
                      (start.isInteger() && start.getIntOrFloatBitWidth() < 32 && middle.isInteger(32));
  const bool keeps_bits =
      start.isInteger() && middle.isInteger(32) && element_of(op).isInteger() && !op->hasAttr(kHas64Bits);
  if (!widens && !keeps_bits) return nullptr;
  if (start == element_of(op)) return first.getInput();
  return overflowing_as(op, graph.typecast(first.getInput(), element_of(op)));
}

bool does_nothing(Operation* op) {
  if (auto permute = dyn_cast<ttir::PermuteOp>(op); permute && !llvm::is_sorted(permute.getPermutation())) return false;
  return isa<ttir::ReshapeOp, ttir::PermuteOp, ttir::TypecastOp, ttir::ConcatOp, ttir::PadOp>(op) &&
         op->getOperand(0).getType() == op->getResult(0).getType();
}

// The folder is the dialect's, since one row of TableGen declares both a TTIR op and a TTNN op, which must not fold.
struct Folder : mlir::DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  LogicalResult fold(Operation* op, ArrayRef<Attribute> /*constants*/,
                     llvm::SmallVectorImpl<mlir::OpFoldResult>& results) const override {
    if (!does_nothing(op)) return failure();
    // The end of a chain is left to shorten_chain, which may remove more of it.
    if (rearranges(op) && rearranges(op->getOperand(0).getDefiningOp())) return failure();
    results.push_back(op->getOperand(0));
    return success();
  }
};

}  // namespace

void ttir::TTIRDialect::add_folders() { addInterfaces<Folder>(); }

void ttir::TTIRDialect::getCanonicalizationPatterns(mlir::RewritePatternSet& results) const {
  add_rule(results, merge_permutes);
  add_rule(results, shorten_chain<ReshapeOp>);
  add_rule(results, shorten_chain<PermuteOp>);
  add_rule(results, merge_broadcasts);
  add_rule(results, merge_casts);
}

LogicalResult canonicalize(FuncOp function, const Target& /*target*/) {
  return Rules(function).with_canonicalization().apply();
}

}  // namespace tensim::compiler
