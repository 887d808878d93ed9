#include "compiler/spmd/factors.h"

#include <llvm/ADT/TypeSwitch.h>

#include "compiler/dialects/geometry.h"

namespace tensim::compiler::spmd {
namespace {

// A factor is numbered by its dimension of the result. Those that are summed come after.
class Rule {
 public:
  explicit Rule(Operation* op) : op_(op), result_(shape_of(op->getResult(0))), rank_(std::ssize(result_)) {
    for (const Value operand : op->getOperands()) factors.operands.emplace_back(rank_of(operand), kWhole);
    for (const Value result : op->getResults()) factors.results.emplace_back(rank_of(result), kWhole);
  }

  // Each operand's dimensions follow the result's, counted from the end, where they have its size.
  void aligned(DimsRef whole_dims = {}, bool broadcasts = false, unsigned operands = UINT_MAX) {
    const unsigned count = std::min(operands, op_->getNumOperands());
    for (int64_t dim = 0; dim < rank_; ++dim) {
      const auto fits = [&](Value operand) {
        const int64_t size = with_rank(shape_of(operand), rank_).end()[dim - rank_];
        return size == result_[dim] || (broadcasts && size == 1);
      };
      if (llvm::any_of(whole_dims, [&](int64_t whole) { return axis(whole, rank_) == dim; }) ||
          !llvm::all_of(op_->getOperands().take_front(count), fits))
        continue;
      give_results(dim);
      for (unsigned place = 0; place < count; ++place) follow(place, from_end(place, dim), dim);
    }
  }

  // Only this dimension of the first operand, and that one of the result.
  void by_batch(int64_t from = 0, int64_t to = 0) {
    if (shape_of(op_->getOperand(0))[from] != result_[to]) return;
    give_results(to);
    follow(0, from, to);
  }

  void permute(DimsRef order) {
    for (auto [dim, source] : llvm::enumerate(order)) by_batch(axis(source, rank_), static_cast<int64_t>(dim));
  }

  // Two dimensions split the same way if as many elements lie before each.
  void reshape() {
    const DimsRef input = shape_of(op_->getOperand(0));
    for (int64_t from = 0; from < std::ssize(input); ++from) {
      for (int64_t to = 0; to < rank_; ++to) {
        if (input[from] == 1 || result_[to] == 1 || volume(input.take_front(from)) != volume(result_.take_front(to)))
          continue;
        give_results(to);
        factors.operands[0][from] = to;
      }
    }
  }

  void reduce(std::optional<DimsRef> dims, bool keeps_dims, bool sums) {
    const int64_t input_rank = rank_of(op_->getOperand(0));
    const Dims reduced = reduced_axes(dims, input_rank);
    for (auto [place, dim] : llvm::enumerate(other_axes(input_rank, reduced)))
      by_batch(dim, keeps_dims ? dim : static_cast<int64_t>(place));
    for (const int64_t dim : sums ? reduced : Dims()) factors.operands[0][dim] = rank_ + dim;
  }

  void matmul(bool transpose_a, bool transpose_b) {
    const int64_t a = rank_of(op_->getOperand(0));
    const int64_t b = rank_of(op_->getOperand(1));
    if (std::min(a, b) < 2) return;
    for (int64_t dim = 0; dim < rank_; ++dim) {
      give_results(dim);
      for (unsigned place = dim < rank_ - 2 ? 0 : 2; place < op_->getNumOperands(); ++place)
        follow(place, from_end(place, dim), dim);
    }
    follow(0, a - (transpose_a ? 1 : 2), rank_ - 2);
    follow(1, b - (transpose_b ? 2 : 1), rank_ - 1);
    factors.operands[0][a - (transpose_a ? 2 : 1)] = factors.operands[1][b - (transpose_b ? 1 : 2)] = rank_;
  }

  void dot_general(ttir::DotGeneralOp op) {
    const std::array batch = {op.getBatchDimsLhs(), op.getBatchDimsRhs()};
    const std::array summed = {op.getContractDimsLhs(), op.getContractDimsRhs()};
    int64_t next = std::ssize(batch[0]);
    for (int64_t dim = 0; dim < rank_; ++dim) give_results(dim);
    for (const unsigned side : {0, 1}) {
      Dims& own = factors.operands[side];
      for (auto [place, dim] : llvm::enumerate(batch.at(side))) own[dim] = static_cast<int64_t>(place);
      for (auto [place, dim] : llvm::enumerate(summed.at(side))) own[dim] = rank_ + static_cast<int64_t>(place);
      for (const int64_t dim : other_axes(std::ssize(own), join({batch.at(side), summed.at(side)}))) own[dim] = next++;
    }
  }

  void embedding(ttir::EmbeddingOp op) {
    if (result_.drop_back() != shape_of(op.getIndices())) return;
    for (int64_t dim = 0; dim + 1 < rank_; ++dim) by_batch(dim, dim);
    give_results(rank_ - 1);
    follow(1, rank_of(op.getTable()) - 1, rank_ - 1);
  }

  void gather(ttir::GatherOp op) {
    const IndexedSlices slices = *describe_slices(op);
    const Dims in_indices = other_axes(rank_of(op.getIndices()), slices.index_vector_dim);
    for (auto [place, dim] : llvm::enumerate(other_axes(rank_, slices.offset_dims))) {
      give_results(dim);
      follow(1, in_indices[place], dim);
      for (auto [batching, followed] : llvm::zip_equal(slices.batching, slices.batching_dims)) {
        if (std::cmp_equal(followed, place)) follow(0, batching, dim);
      }
    }
  }

  void attention(ttir::SdpaOp op) {
    if (op.getSink() || op.getPositions() || op.getPageTable()) return;
    const DimsRef query = shape_of(op.getQuery());
    const DimsRef key = shape_of(op.getKey());
    const bool has_ring =
        !op.getMask() && query[2] == key[2] && query[3] == result_[3] && query[3] % kernels::kTileSide == 0;
    const bool rows_apart = op.getMask() || !op.getIsCausal();
    const int64_t dims = !op.getSlidingWindowSize() && (has_ring || rows_apart) ? 3 : 2;
    for (int64_t dim = 0; dim < dims; ++dim) {
      by_batch(dim, dim);
      if (op.getMask()) follow(3, from_end(3, dim), dim);
      // Groups of query heads share a key head.
      if (key[dim] > 1 && (dim < 2 || has_ring)) factors.operands[1][dim] = factors.operands[2][dim] = dim;
    }
    if (has_ring) factors.ring = 2;
  }

  // `users` is their dimension in the update.
  void cache(int64_t users, int64_t first_user) {
    by_batch(1, 1);
    follow(1, 1, 1);
    if (first_user != 0 || shape_of(op_->getOperand(1))[users] != result_[0]) return;
    by_batch();
    follow(1, users, 0);
    if (isa<ttir::UpdateCacheOp>(op_)) follow(2, 0, 0);
  }

  Factors factors;

 private:
  void give_results(int64_t dim) {
    for (Dims& result : factors.results) result[dim] = dim;
  }
  [[nodiscard]] int64_t from_end(unsigned place, int64_t dim) const {
    return dim - rank_ + rank_of(op_->getOperand(place));
  }
  // Unless the operand lacks that dimension, or broadcasts along it.
  void follow(unsigned place, int64_t dim, int64_t factor) {
    const DimsRef shape = shape_of(op_->getOperand(place));
    if (dim >= 0 && dim < std::ssize(shape) && shape[dim] == result_[factor]) factors.operands[place][dim] = factor;
  }

  Operation* op_;
  DimsRef result_;
  int64_t rank_;
};

// The dimensions whose entry, of `each` in a list, is not `plain`.
Dims changed(DimsRef list, int64_t plain, size_t each = 1) {
  Dims dims;
  for (auto [place, value] : llvm::enumerate(list)) {
    if (value != plain) dims.push_back(static_cast<int64_t>(place / each));
  }
  return dims;
}

}  // namespace

Factors factors_of(Operation* op) {
  using namespace ttir;
  Rule rule(op);
  const int64_t rank = rank_of(op->getResult(0));
  llvm::TypeSwitch<Operation*>(op)
      .Case<ElementwiseOp, BitcastOp, BroadcastOp, RepeatOp, FullOp>([&](auto) { rule.aligned({}, true); })
      .Case([&](ArangeOp range) { rule.aligned(range.getArangeDimension()); })
      .Case([&](SoftmaxOp softmax) { rule.aligned(softmax.getDimension()); })
      .Case<ConcatOp, CumProdOp, CumSumOp, GatherDimOp, IndexOp, IndexSelectOp, RepeatInterleaveOp, ScatterOp, SortOp,
            TopKOp>([&](auto along) { rule.aligned(along.getDim()); })
      .Case([&](ReverseOp reverse) { rule.aligned(reverse.getDimensions()); })
      .Case([&](SliceOp slice) { rule.aligned(changed(slice.getStep(), 1)); })
      .Case([&](PadOp pad) { rule.aligned(changed(pad.getPadding(), 0, 2)); })
      .Case<LayerNormOp, RmsNormOp>([&](auto norm) {
        rule.aligned(DimsRef(other_axes(rank)).take_back(norm.getNormalizedShape().size()), false, 1);
      })
      .Case([&](BatchNormOp norm) { rule.aligned(norm.getDimension(), false, 1); })
      .Case<GroupNormOp, GlobalAvgPool2dOp, UpsampleOp>([&](auto) { rule.by_batch(); })
      .Case<Conv1dOp, Conv2dOp, ConvTranspose2dOp, ConvolutionOp>([&](auto conv) {
        const Convolution geometry = *describe_convolution(conv);
        rule.by_batch(geometry.input_order[0], geometry.output_order[0]);
      })
      .Case<MaxPool2dOp, AvgPool2dOp, PoolingOp>([&](auto pool) {
        const int64_t batch = describe_pool(pool)->order[0];
        rule.by_batch(batch, batch);
      })
      .Case([&](ReshapeOp) { rule.reshape(); })
      .Case([&](PermuteOp permute) { rule.permute(permute.getPermutation()); })
      .Case([&](TransposeOp swap) {
        Dims order = other_axes(rank);
        std::swap(order[axis(swap.getDim0(), rank)], order[axis(swap.getDim1(), rank)]);
        rule.permute(order);
      })
      .Case<SumOp, MeanOp, MaxOp, MinOp, ProductOp, ArgMaxOp, ReduceAndOp, ReduceOrOp>([&](auto reduction) {
        const Type element = element_of(reduction);
        const bool sums = isa<SumOp>(op) ? !element.isInteger(1) : isa<MeanOp>(op) && !element.isInteger();
        rule.reduce(reduction.getDimArg(), reduction.getKeepDim(), sums);
      })
      .Case<MatmulOp, LinearOp>([&](auto product) { rule.matmul(product.getTransposeA(), product.getTransposeB()); })
      .Case([&](DotGeneralOp product) { rule.dot_general(product); })
      .Case([&](EmbeddingOp lookup) { rule.embedding(lookup); })
      .Case([&](GatherOp lookup) { rule.gather(lookup); })
      .Case([&](SdpaOp attention) { rule.attention(attention); })
      .Case([&](UpdateCacheOp update) {
        rule.cache(shape_of(update.getInput())[0] > 1 ? 0 : 2, update.getBatchOffset());
      })
      .Case([&](FillCacheOp fill) { rule.cache(0, fill.getBatchOffset()); });
  return std::move(rule.factors);
}

}  // namespace tensim::compiler::spmd
