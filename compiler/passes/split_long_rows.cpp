// Off a tile's edge, TTNN slices, pads, joins and repeats through row-major kernels that hold two whole rows in L1.
// A longer row is made in pieces of whole tiles, which the tiled kernels cut and join at any width.
#include <llvm/ADT/TypeSwitch.h>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"
#include "kernels/core/work_split.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;
using Columns = kernels::Range;
using MakePiece = llvm::function_ref<Value(Columns)>;

int64_t width_of(Value value) { return rank_of(value) == 0 ? 1 : shape_of(value).back(); }

Dims with_width(Value value, int64_t width) { return join({shape_of(value).drop_back(), width}); }

class Splitter {
 public:
  Splitter(GraphBuilder& graph, Value result, const sim::Board& board) : graph_(graph), result_(result) {
    // TTNN's pad keeps a little less than half of L1 for a row.
    constexpr double kShareOfL1 = 0.45;
    const int64_t element_bytes = element_of(result).isBF16() ? 2 : 4;
    const int64_t longest =
        static_cast<int64_t>(kShareOfL1 * static_cast<double>(board.l1_free().count)) / element_bytes;
    // A repeat's piece is cut from up to three times its width.
    piece_ = std::max(longest / 3 / kTileSide * kTileSide, kTileSide);
    longest_in_l1_ = std::max(longest, 3 * piece_);
    // What DRAM cannot hold is left whole, and refused as that.
    longest_in_dram_ = board.dram_size().count / (element_bytes * kTileSide);
  }

  Value split(ttir::SliceOp op) {
    SmallVector<Range> ranges;
    for (auto [begin, count, step] : llvm::zip_equal(op.getBegins(), shape_of(op), op.getStep()))
      ranges.push_back({begin, count, step});
    const auto follows_tiles = [](Range range) { return range.first % kTileSide == 0 && range.step == 1; };
    if (llvm::all_of(ArrayRef(ranges).take_back(2), follows_tiles)) return nullptr;
    // With a step, TTNN reads whole rows of the input.
    const bool strided = llvm::any_of(ranges, [](Range range) { return range.step > 1; });
    if (!is_long(strided ? op.getInput() : result_)) return nullptr;
    const Range all = ranges.back();
    const int64_t fitting = std::max<int64_t>(piece_ / all.step, 1);
    return in_pieces(fitting < kTileSide ? fitting : fitting / kTileSide * kTileSide, [&](Columns piece) {
      ranges.back() = {all.first + piece.first * all.step, piece.count, all.step};
      const Value window = tiles_around(op.getInput(), ranges.back());
      return graph_.slice(window, ranges);
    });
  }

  // Each piece is cut, at the same begins, from a window that leaves them as much play as the whole row does.
  Value split(plan::SliceOp op) {
    if (op.getBounds().empty() || op.getStep().back() != 1 || !is_long(op)) return nullptr;
    const Value given = op.getBounds()[0];
    const Value from_end =
        graph_.binary<ttir::AddOp>(given, graph_.integer_constant(type_of(given), shape_of(op.getInput())));
    const Value begins = choose(graph_, with_number<ttir::LessOp>(graph_, given, 0), from_end, given);
    const int64_t play = width_of(op.getInput()) - width_of(op);
    return in_pieces(piece_, [&](Columns piece) -> Value {
      const Value window = columns(op.getInput(), {piece.first, piece.count + play});
      const Dims shape = with_width(op, piece.count);
      Dims extents;
      Dims timed_ends;
      for (auto [begin, count, step] : llvm::zip_equal(op.getBegins(), shape, op.getStep()))
        timed_ends.push_back(begin + extents.emplace_back((count - 1) * step + 1));
      const Value ends = graph_.binary<ttir::AddOp>(begins, graph_.integer_constant(type_of(begins), extents));
      return graph_.make<plan::SliceOp>(op.getType().clone(shape), window, ValueRange{begins, ends}, op.getBegins(),
                                        timed_ends, op.getStep());
    });
  }

  Value split(ttir::PadOp op) {
    Dims padding(op.getPadding());
    bool pads_before = false;
    for (size_t place = 0; place < padding.size(); place += 2) pads_before |= padding[place] > 0;
    if (!pads_before || !is_long(op)) return nullptr;
    const Columns inside{padding[padding.size() - 2], width_of(op.getInput())};
    return in_pieces(piece_, [&](Columns piece) -> Value {
      const Columns kept = piece.overlap(inside);
      if (kept.count == 0) return graph_.full(with_width(op, piece.count), element_of(op), op.getValue());
      const Value part = columns(op.getInput(), {kept.first - inside.first, kept.count});
      const Dims shape = with_width(op, piece.count);
      if (shape_of(part) == DimsRef(shape)) return part;
      padding[padding.size() - 2] = kept.first - piece.first;
      padding.back() = piece.end() - kept.end();
      return graph_.make<ttir::PadOp>(op.getType().clone(shape), part, padding, op.getValue());
    });
  }

  Value split(ttir::ConcatOp op) {
    const int64_t dim = axis(op.getDim(), rank_of(op));
    const auto is_whole = [&](Value part) { return shape_of(part)[dim] % kTileSide == 0; };
    if (dim < rank_of(op) - 2 || llvm::all_of(op.getInputs(), is_whole) || !is_long(op)) return nullptr;
    return in_pieces(piece_, [&](Columns piece) {
      SmallVector<Value> parts;
      int64_t start = 0;
      for (const Value input : op.getInputs()) {
        const Columns kept = piece.overlap({start, width_of(input)});
        if (kept.count > 0) parts.push_back(columns(input, {kept.first - start, kept.count}));
        if (dim == rank_of(op) - 1) start += width_of(input);
      }
      return graph_.concat(parts, dim);
    });
  }

  // For a broadcast too. TTNN repeats tiles only if none is padded.
  Value split_repeat(Value input) {
    const DimsRef sides = shape_of(input).take_back(2);
    const bool is_whole = sides.size() == 2 && sides[0] % kTileSide == 0 && sides[1] % kTileSide == 0;
    if (is_whole || !is_long(result_)) return nullptr;
    const int64_t period = width_of(input);
    const auto repeat = [&](Value part, DimsRef shape) -> Value {
      if (broadcasts_to(shape_of(part), shape)) return graph_.broadcast(part, shape);
      return graph_.make<ttir::RepeatOp>(type_of(part).clone(shape), part);
    };
    return in_pieces(piece_, [&](Columns piece) {
      const Columns wanted{piece.first % period, piece.count};
      Value part;
      if (wanted.end() <= period) {
        part = columns(input, wanted);
      } else if (period > piece_) {
        part = graph_.concat({columns(input, wanted.clipped(period)), columns(input, {0, wanted.end() - period})},
                             rank_of(input) - 1);
      } else {
        part = columns(repeat(input, with_width(input, round_up(wanted.end(), period))), wanted);
      }
      return repeat(part, with_width(result_, piece.count));
    });
  }

 private:
  [[nodiscard]] bool is_long(Value value) const {
    return width_of(value) > longest_in_l1_ && width_of(value) <= longest_in_dram_;
  }

  // The tiles that hold these columns. `range` then counts from the first of them.
  Value tiles_around(Value input, Range& range) {
    const int64_t start = range.first / kTileSide * kTileSide;
    range.first -= start;
    return graph_.slice(input, rank_of(input) - 1, {start, range.first + (range.count - 1) * range.step + 1});
  }

  Value columns(Value input, Columns wanted) {
    Range range{wanted.first, wanted.count};
    const Value window = tiles_around(input, range);
    return graph_.slice(window, rank_of(input) - 1, range);
  }

  Value in_pieces(int64_t width, MakePiece make) {
    const int64_t all = width_of(result_);
    const int64_t last = rank_of(result_) - 1;
    SmallVector<Value> pieces;
    for (int64_t first = 0; first < all; first += width) pieces.push_back(make(Columns{first, width}.clipped(all)));
    const int64_t missing = round_up(all, kTileSide) - all;
    if (missing == 0 || !is_long(result_)) return graph_.concat(pieces, last);
    Value& tail = pieces.back();
    Dims padding(2 * rank_of(result_));
    padding.back() = missing;
    tail =
        graph_.make<ttir::PadOp>(type_of(tail).clone(with_width(tail, width_of(tail) + missing)), tail, padding, 0.0);
    return graph_.slice(graph_.concat(pieces, last), last, {0, all});
  }

  GraphBuilder& graph_;
  Value result_;
  int64_t piece_;  // These count elements.
  int64_t longest_in_l1_;
  int64_t longest_in_dram_;
};

}  // namespace

LogicalResult split_long_rows(FuncOp function, const Target& target) {
  return Rules(function)
      .add_untyped([&](Operation* op, GraphBuilder& graph) {
        const auto splitter = [&] { return Splitter(graph, op->getResult(0), target.board); };
        return llvm::TypeSwitch<Operation*, Value>(op)
            .Case<ttir::SliceOp, plan::SliceOp, ttir::PadOp, ttir::ConcatOp>(
                [&](auto typed) { return splitter().split(typed); })
            .Case<ttir::RepeatOp, ttir::BroadcastOp>(
                [&](auto typed) { return splitter().split_repeat(typed.getInput()); })
            .Default(Value());
      })
      .apply();
}

}  // namespace tensim::compiler
