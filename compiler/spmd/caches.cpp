#include "compiler/spmd/caches.h"

#include <numeric>

#include "compiler/passes/rewriting.h"
#include "compiler/spmd/factors.h"

namespace tensim::compiler::spmd {
namespace {

constexpr int64_t kHeadsOfCache = 1;

bool attends(Operation* op) {
  return !isa<InPlaceOp>(op) && op->getNumOperands() > 2 && factors_of(op).heads != kWhole;
}

class HeadRepeater {
 public:
  explicit HeadRepeater(int chips) : chips_(chips) {}

  // Types change only at the end, since each op's factors are read from them.
  void run(FuncOp function) {
    const auto ops = llvm::to_vector(llvm::make_pointer_range(function.front().without_terminator()));
    const auto is_shared_unevenly = [&](Operation* op) {
      return attends(op) && shape_of(op->getResult(0))[factors_of(op).heads] % chips_ != 0;
    };
    if (llvm::any_of(ops, is_shared_unevenly)) return;
    SmallVector<std::pair<mlir::OpOperand*, Value>> replaced;
    for (Operation* op : ops) {
      const bool writes = isa<InPlaceOp>(op);
      if (!writes && !attends(op)) continue;
      const int64_t heads = shape_of(op->getOperand(writes ? 0 : 1))[kHeadsOfCache];
      if (heads == 1 || heads % chips_ == 0) continue;
      const Factors factors = factors_of(op);
      for (const unsigned place : {writes ? 0U : 1U, writes ? 1U : 2U}) {
        const Dims& own = factors.operands[place];
        const int64_t dim = llvm::find(own, factors.heads) - own.begin();
        replaced.emplace_back(&op->getOpOperand(place), repeated(op->getOperand(place), dim, heads));
      }
      if (writes) repeated(op->getResult(0), kHeadsOfCache, heads);
    }
    for (auto [use, value] : replaced) use->set(value);
    for (auto [cache, type] : caches_) cache.setType(type);
    for (Operation* op : llvm::reverse(ops)) {
      if (mlir::isOpTriviallyDead(op)) op->erase();
    }
    update_signature(function);
  }

 private:
  [[nodiscard]] int64_t times(int64_t heads) const { return chips_ / std::gcd(heads, chips_); }

  // The dimension holds `heads` equal parts, and each of them is repeated.
  Value repeated(Value value, int64_t dim, int64_t heads) {
    if (const Value known = made_.lookup({value, dim})) return known;
    Dims shape(shape_of(value));
    shape[dim] *= times(heads);
    const auto is_written = [](mlir::OpOperand& use) {
      return isa<InPlaceOp>(use.getOwner()) && use.getOperandNumber() == 0;
    };
    Value made = value;
    if (value.getDefiningOp<InPlaceOp>() || llvm::any_of(value.getUses(), is_written)) {
      caches_.emplace_back(value, type_of(value).clone(shape));
    } else if (made = made_repeated(value, dim, heads, shape); !made) {
      made = copied(value, dim, heads, shape);
    }
    return made_[{value, dim}] = made;
  }

  // The value's op again, on repeated operands. Null unless it treats each head by itself.
  Value made_repeated(Value value, int64_t dim, int64_t heads, DimsRef shape) {
    Operation* op = value.getDefiningOp();
    if (op == nullptr || op->getNumResults() != 1) return nullptr;
    const Factors factors = factors_of(op);
    const int64_t factor = factors.results[0][dim];
    if (factor == kWhole) return nullptr;
    SmallVector<Value> operands = op->getOperands();
    for (auto [operand, own] : llvm::zip_equal(operands, factors.operands)) {
      const int64_t followed = llvm::find(own, factor) - own.begin();
      if (followed == std::ssize(own)) continue;
      if (shape_of(operand)[followed] % heads != 0) return nullptr;
      operand = repeated(operand, followed, heads);
    }
    mlir::OpBuilder builder(op);
    const Value made = GraphBuilder(builder, op->getLoc()).remake(op, operands, shape);
    if (auto slice = made.getDefiningOp<ttir::SliceOp>()) {
      Dims ends(slice.getEnds());
      ends[dim] = shape[dim];
      slice.setEnds(ends);
    }
    return made;
  }

  [[nodiscard]] Value copied(Value value, int64_t dim, int64_t heads, DimsRef shape) const {
    mlir::OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    GraphBuilder graph(builder, value.getLoc());
    const auto parts = [&](int64_t copies) {
      return join({shape.take_front(dim), {heads, copies, shape_of(value)[dim] / heads}, shape.drop_front(dim + 1)});
    };
    return graph.reshape(graph.broadcast(graph.reshape(value, parts(1)), parts(times(heads))), shape);
  }

  int64_t chips_;
  llvm::DenseMap<std::pair<Value, int64_t>, Value> made_;
  SmallVector<std::pair<Value, Type>> caches_;
};

Value cache_of(Operation* op) { return op->getOperand(isa<InPlaceOp>(op) ? 0 : 1); }

// It is the only matrix of integers that these ops take.
mlir::OpOperand* page_table_of(Operation* op) {
  if (!isa<InPlaceOp>(op) && !attends(op)) return nullptr;
  for (mlir::OpOperand& use : op->getOpOperands().drop_front(2)) {
    if (rank_of(use.get()) == 2 && element_of(use.get()).isInteger(32)) return &use;
  }
  return nullptr;
}

}  // namespace

void repeat_kv_heads(FuncOp function, int chips) { HeadRepeater(chips).run(function); }

SmallVector<PagedOp> paged_ops(FuncOp function) {
  SmallVector<PagedOp> ops;
  for (Operation& op : function.front().without_terminator()) {
    if (page_table_of(&op) != nullptr) ops.push_back({&op, shape_of(cache_of(&op))[0]});
  }
  return ops;
}

void renumber_pages(ArrayRef<PagedOp> ops) {
  for (const auto [op, blocks] : ops) {
    const int64_t own = shape_of(cache_of(op))[0];
    if (own == blocks) continue;
    mlir::OpOperand& table = *page_table_of(op);
    mlir::OpBuilder builder(op);
    GraphBuilder graph(builder, op->getLoc());
    table.set(graph.binary<ttir::RemainderOp>(table.get(), graph.scalar(table.get(), static_cast<double>(own))));
  }
}

}  // namespace tensim::compiler::spmd
