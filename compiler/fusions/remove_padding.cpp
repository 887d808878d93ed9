// A tensor of [32, 1, 4096] takes 32 times the tiles of one of [32, 4096]. Ops that work on each row alone can take
// their rows in any shape, so each connected region of them gets the shape that moves least.
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/fusions/fuser.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

using ValueSet = llvm::DenseSet<Value>;
constexpr StringRef kName = "unit-dims";

Dims without_units(DimsRef shape) {
  Dims kept;
  llvm::copy_if(shape.drop_back(), std::back_inserter(kept), [](int64_t size) { return size > 1; });
  return with_rank(join({kept, shape.back()}), std::ssize(shape));
}

bool wastes_tiles(Value value) {
  return rank_of(value) > 2 && tiled_volume(without_units(shape_of(value))) < tiled_volume(shape_of(value));
}

// The host reshapes for nothing, before it tilizes an input.
bool comes_from_host(Value value) {
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && role_of(argument) == TensorRole::Input;
}

// The dimensions before the last, and what becomes of them. The rank stays, so the last keeps its number.
class Frame {
 public:
  Frame(DimsRef shape, bool merge) : rows_(shape.drop_back()), merge_(merge) {}

  [[nodiscard]] bool spans(Value value) const {
    return rank_of(value) == rank() && shape_of(value).drop_back() == DimsRef(rows_);
  }

  [[nodiscard]] std::optional<Dims> shape_for(Value value) const {
    const Dims shape = with_rank(shape_of(value), rank());
    const int64_t rows = volume(DimsRef(shape).drop_back());
    if (merge_)
      return rows == 1 || spans(value) ? std::optional(with_rank({rows, shape.back()}, rank())) : std::nullopt;
    Dims kept;
    for (auto [own, whole] : llvm::zip(shape, rows_)) {
      if (whole > 1) kept.push_back(own);
    }
    return with_rank(join({kept, shape.back()}), rank());
  }

  // The operands that hold rows. Empty unless the op works on each row alone.
  [[nodiscard]] ValueRange row_operands(Operation* op) const {
    if (op == nullptr || op->getNumResults() != 1 || !spans(op->getResult(0))) return {};
    const ValueRange all = op->getOperands();
    if (isa<ElementwiseOp>(op))
      return llvm::all_of(all, [&](Value operand) { return shape_for(operand).has_value(); }) ? all : ValueRange();
    const auto is_last = [&](int64_t dim) { return axis(dim, rank()) == rank() - 1; };
    const bool is_row_wise =
        llvm::TypeSwitch<Operation*, bool>(op)
            .Case<ttir::LayerNormOp, ttir::RmsNormOp, ttir::SliceOp, ttir::ConcatOp>([](auto) { return true; })
            .Case<ttir::MatmulOp, ttir::LinearOp>(
                [](auto product) { return volume(shape_of(product.getB()).drop_back(2)) == 1; })
            .Case([&](ttir::SoftmaxOp softmax) { return is_last(softmax.getDimension()); })
            .Case<ttir::SumOp, ttir::MeanOp, ttir::MaxOp, ttir::MinOp, ttir::ArgMaxOp>([&](auto reduction) {
              return reduction.getDimArg() && reduction.getDimArg()->size() == 1 &&
                     is_last(reduction.getDimArg()->front());
            })
            .Default(false);
    const ValueRange rows = isa<ttir::ConcatOp>(op) ? all : all.take_front(1);
    return is_row_wise && llvm::all_of(rows, [&](Value operand) { return spans(operand); }) ? rows : ValueRange();
  }

 private:
  [[nodiscard]] int64_t rank() const { return std::ssize(rows_) + 1; }

  Dims rows_;
  bool merge_;  // All into one. Otherwise only the ones move, to the front.
};

using Region = llvm::SetVector<Operation*>;

Region grow(Operation* seed, const Frame& frame, const ValueSet& constants) {
  Region region;
  if (!frame.row_operands(seed).empty()) region.insert(seed);
  for (size_t next = 0; next < region.size(); ++next) {
    for (const Value value :
         llvm::to_vector(llvm::concat<Value>(frame.row_operands(region[next]), region[next]->getResults()))) {
      if (!frame.spans(value) || constants.contains(value)) continue;
      if (!frame.row_operands(value.getDefiningOp()).empty()) region.insert(value.getDefiningOp());
      for (Operation* user : value.getUsers()) {
        if (llvm::is_contained(frame.row_operands(user), value)) region.insert(user);
      }
    }
  }
  return region;
}

// In padded elements. A reshape moves rows of faces, and so is several times slower than an op on whole tiles.
double reshape_cost(DimsRef from, DimsRef to) {
  constexpr int64_t kLaunch = 64 * kernels::kTileSide * kernels::kTileSide;
  return is_view(from, to) ? 0 : static_cast<double>(kLaunch + 3 * (tiled_volume(from) + tiled_volume(to)));
}

// Decode's ops keep a user's heads in the rows of a tile, and a core works on each user. Packing those rows saves
// nothing.
bool goes_to_decode(Value heads) {
  return llvm::any_of(heads.getUsers(), [&](Operation* user) {
    if (isa<ttir::ReshapeOp>(user))
      return is_view(shape_of(heads), shape_of(user->getResult(0))) && goes_to_decode(user->getResult(0));
    if (isa<ttir::RotaryEmbeddingOp>(user)) return heads == user->getOperand(0) && goes_to_decode(user->getResult(0));
    return isa<ttir::SdpaDecodeOp, ttir::PagedSdpaDecodeOp, ttir::PagedUpdateCacheOp>(user);
  });
}

double saving(const Region& region, const Frame& frame, const ValueSet& constants) {
  double saved = 0;
  ValueSet inputs;
  for (Operation* op : region) {
    for (const Value value : llvm::concat<Value>(frame.row_operands(op), op->getResults())) {
      saved += static_cast<double>(tiled_volume(shape_of(value)) - tiled_volume(*frame.shape_for(value)));
      if (!region.contains(value.getDefiningOp()) && !constants.contains(value)) inputs.insert(value);
    }
    const Value result = op->getResult(0);
    if (isa<ttir::RmsNormOp, ttir::LayerNormOp>(op) && goes_to_decode(result)) return 0;
    const Dims shape = *frame.shape_for(result);
    bool needed_as_it_is = false;
    for (Operation* user : result.getUsers()) {
      if (isa<ttir::ReshapeOp>(user)) {
        saved += reshape_cost(shape_of(result), shape_of(user->getResult(0))) -
                 reshape_cost(shape, shape_of(user->getResult(0)));
      } else {
        const bool absorbs = isa<ttir::PermuteOp>(user) && shape == without_units(shape_of(result));
        needed_as_it_is |= !region.contains(user) && !isa<mlir::func::ReturnOp>(user) && !absorbs;
      }
    }
    if (needed_as_it_is) saved -= reshape_cost(shape, shape_of(result));
  }
  for (const Value input : inputs) {
    const bool is_own = llvm::all_of(
        input.getUsers(), [&](Operation* user) { return region.contains(user) || isa<ttir::ReshapeOp>(user); });
    auto reshape = input.getDefiningOp<ttir::ReshapeOp>();
    const DimsRef source = shape_of(reshape ? reshape.getInput() : input);
    if (is_own) saved += reshape_cost(source, shape_of(input));
    if (!is_own || !comes_from_host(input)) saved -= reshape_cost(source, *frame.shape_for(input));
  }
  return saved;
}

// Leaves the old ops dead, and the reshapes at the edges for canonicalization.
void reshape_region(const Region& region, const Frame& frame) {
  SmallVector<Operation*> in_order(region.getArrayRef());
  llvm::sort(in_order, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
  mlir::IRMapping reshaped;
  for (Operation* op : in_order) {
    mlir::OpBuilder builder(op);
    GraphBuilder graph(builder, op->getLoc());
    SmallVector<Value> operands = op->getOperands();
    for (Value& operand : llvm::MutableArrayRef(operands).take_front(frame.row_operands(op).size())) {
      auto reshape = operand.getDefiningOp<ttir::ReshapeOp>();
      if (!reshaped.contains(operand))
        reshaped.map(operand, graph.reshape(reshape ? reshape.getInput() : operand, *frame.shape_for(operand)));
      operand = reshaped.lookup(operand);
    }
    Value result = op->getResult(0);
    auto slice = dyn_cast<ttir::SliceOp>(op);
    const Value made = slice ? graph.slice(operands[0], rank_of(result) - 1,
                                           {slice.getBegins().back(), shape_of(result).back(), slice.getStep().back()})
                             : graph.remake(op, operands, *frame.shape_for(result));
    reshaped.map(result, made);
    result.replaceUsesWithIf(graph.reshape(made, shape_of(result)), [&](mlir::OpOperand& use) {
      return !region.contains(use.getOwner()) || use.getOperandNumber() >= frame.row_operands(use.getOwner()).size();
    });
  }
}

LogicalResult reshape_regions(FuncOp function, bool merge, const Target& target) {
  const ValueSet constants = constant_values(function);
  llvm::DenseSet<Operation*> seen;
  for (Operation* seed : llvm::to_vector(llvm::make_pointer_range(function.front().without_terminator()))) {
    const Value result = seed->getResult(0);
    if (seen.contains(seed) || constants.contains(result) || rank_of(result) < 3) continue;
    const Frame frame(shape_of(result), merge);
    if (is_view(shape_of(result), *frame.shape_for(result))) continue;
    const Region region = grow(seed, frame, constants);
    seen.insert_range(region);
    mlir::OpBuilder builder(seed);
    Fusion fusion(GraphBuilder(builder, seed->getLoc()), kName, seed, target);
    if (saving(region, frame, constants) <= 0 || !fusion.allowed()) continue;
    fusion.record_made();
    reshape_region(region, frame);
  }
  return canonicalize(function, target);
}

template <typename Op>
Value keep_dimension(Op op, Fusion& fusion) {
  const DimsRef input = shape_of(op.getInput());
  if (input.size() < 2 || rank_of(op) == std::ssize(input) ||
      reduced_axes(op.getDimArg(), std::ssize(input)) != Dims{std::ssize(input) - 1} || !fusion.allowed()) {
    return nullptr;
  }
  const Type kept = op.getType().clone(join({input.drop_back(), 1}));
  return fusion.reshape(fusion.make<Op>(kept, op.getInput(), op.getDimArgAttr(), true), shape_of(op));
}

Value look_up_in_one_row(ttir::EmbeddingOp op, Fusion& fusion) {
  const int64_t count = volume(shape_of(op.getIndices()));
  const Dims rows = {1, count, shape_of(op).back()};
  if (tiled_volume(rows) >= tiled_volume(shape_of(op)) || !fusion.allowed()) return nullptr;
  return fusion.reshape(fusion.remake(op, {fusion.reshape(op.getIndices(), {1, count}), op.getTable()}, rows),
                        shape_of(op));
}

// A permute can itself put the ones wherever they are wanted.
Value permute_compactly(ttir::PermuteOp op, Fusion& fusion) {
  const bool compact_input = op.getInput().getDefiningOp<ttir::ReshapeOp>() && wastes_tiles(op.getInput());
  const bool compact_result = wastes_tiles(op) && llvm::all_of(op->getUsers(), llvm::IsaPred<ttir::ReshapeOp>);
  if ((!compact_input && !compact_result) || !fusion.allowed()) return nullptr;
  const auto ones_first = [](DimsRef shape, bool move) {
    Dims ones;
    llvm::copy_if(other_axes(std::ssize(shape) - 1), std::back_inserter(ones),
                  [&](int64_t dim) { return move && shape[dim] == 1; });
    return join({ones, other_axes(std::ssize(shape), ones)});
  };
  const Dims before = ones_first(shape_of(op.getInput()), compact_input);
  const Dims after = ones_first(shape_of(op), compact_result);
  const Value input = fusion.reshape(op.getInput(), pick(shape_of(op.getInput()), before));
  return fusion.reshape(fusion.permute(input, pick(inverse(before), pick(op.getPermutation(), after))), shape_of(op));
}

// One position of each sequence, such as the last token's logits, is every S-th row. The rows need not be regrouped.
Value slice_rows(ttir::SliceOp op, Fusion& fusion) {
  auto regroup = op.getInput().getDefiningOp<ttir::ReshapeOp>();
  if (!regroup || rank_of(op) != 3) return nullptr;
  const DimsRef whole = shape_of(regroup);
  const Dims rows = {whole[0] * whole[1], whole[2]};
  const auto is_free = [&](Operation* user) { return user == op || isa<mlir::func::ReturnOp>(user); };
  if (shape_of(op) != DimsRef{whole[0], 1, whole[2]} || !is_view(shape_of(regroup.getInput()), rows) ||
      is_view(rows, whole) || !llvm::all_of(regroup->getUsers(), is_free) || !fusion.allowed()) {
    return nullptr;
  }
  const Value all = fusion.reshape(regroup.getInput(), rows);
  return fusion.reshape(fusion.slice(all, 0, {op.getBegins()[1], whole[0], whole[1]}), shape_of(op));
}

// The reshapes of inputs and of results are left to the host.
void reshape_on_host(FuncOp function, const Target& target) {
  const auto fused = [&](Operation* reshape) {
    mlir::OpBuilder builder(reshape);
    Fusion fusion(GraphBuilder(builder, reshape->getLoc()), kName, reshape, target);
    if (is_view(shape_of(reshape->getOperand(0)), shape_of(reshape->getResult(0))) || !fusion.allowed()) return false;
    fusion.record_made();
    return true;
  };
  for (BlockArgument argument : function.getArguments()) {
    if (!comes_from_host(argument) || argument.use_empty() ||
        !llvm::all_of(argument.getUsers(), llvm::IsaPred<ttir::ReshapeOp>))
      continue;
    Operation* smallest = *llvm::min_element(argument.getUsers(), [](Operation* a, Operation* b) {
      return tiled_volume(shape_of(a->getResult(0))) < tiled_volume(shape_of(b->getResult(0)));
    });
    if (fused(smallest)) argument.setType(smallest->getResult(0).getType());
  }
  for (mlir::OpOperand& result : function.front().back().getOpOperands()) {
    while (auto reshape = result.get().getDefiningOp<ttir::ReshapeOp>()) {
      if (!fused(reshape)) break;
      result.set(reshape.getInput());
    }
  }
  update_signature(function);
}

}  // namespace

LogicalResult remove_padding(FuncOp function, const Target& target) {
  const auto apply_rules = [&] {
    Fuser fuser(function, target);
    fuser.add(kName, keep_dimension<ttir::SumOp>).add(kName, keep_dimension<ttir::MeanOp>);
    fuser.add(kName, keep_dimension<ttir::MaxOp>).add(kName, keep_dimension<ttir::MinOp>);
    fuser.add(kName, look_up_in_one_row).add(kName, permute_compactly).add(kName, slice_rows);
    return succeeded(fuser.apply()) && succeeded(canonicalize(function, target));
  };
  if (!apply_rules() || failed(reshape_regions(function, true, target)) ||
      failed(reshape_regions(function, false, target)) || !apply_rules()) {
    return failure();
  }
  reshape_on_host(function, target);
  return canonicalize(function, target);
}

}  // namespace tensim::compiler
