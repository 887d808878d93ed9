// Reductions of tiles: along the width, the height or an outer dimension.

#include <algorithm>

#include "kernels/core/expansion.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/reduction/reduce/parts.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// The results that a core works out.
struct Results {
  LogicalCore core;
  int64_t count = 0;
  PageOf nth;
};

class TileReduction {
 public:
  TileReduction(const Reduce& params, Program& program)
      : program_(program),
        input_(program.input()),
        folding_(params, program),
        axis_(axis_within_tiles(params, input_.spec())),
        slices_(height_slices(params, program.op())),
        multiplies_(params.function == ReduceFunction::Product),
        page_of_(map_pages(params)) {
    length_ = ceil_div(length_, slices_);
    if (axis_ == sim::ReduceAxis::Height) abreast_ = program.dst_tiles() - (params.on_sfpu ? 1 : 0);
  }

  void start(const Reduce& params) {
    const std::vector<Results> shares = deal();
    choose_batch(params, shares.back().count);
    const DataType dtype = input_.spec().dtype;
    TensorPages& output = program_.output();
    steps_ = slices_ > 1 ? length_ : program_.loop(length_, batch_, Nesting::Inner);
    for (Results share : shares) {
      share.count = program_.loop(share.count, abreast_);
      const LogicalCore core = share.core;
      CircularBuffer& in = program_.buffer(core, "in", 2 * room_, dtype);
      if (!multiplies_) program_.other_buffers(core, axis_ && dtype == DataType::Float32 ? 2 : 1);
      CircularBuffer& out = stays_in_shards() ? program_.output_shard(core, output, share.count)
                                              : program_.buffer(core, "out", 2, output.spec().dtype);
      program_.reader(core, &TileReduction::read, *this, in, share);
      if (folding_.negates()) {
        program_.compute(core, &TileReduction::fold_negated, *this, in, program_.buffer(core, "negated", 1, dtype),
                         program_.buffer(core, "maximum", 1, dtype), out, share.count);
      } else {
        program_.compute(core, &TileReduction::fold, *this, in, out, share.count);
      }
      if (!stays_in_shards()) program_.writer(core, &TileReduction::write, *this, out, share);
    }
  }

 private:
  // Reduced dimensions go innermost, so each result's tiles follow one another.
  IndexMap map_pages(const Reduce& params) {
    const Shape pages = page_shape(input_.spec());
    const Shape strides = strides_of(pages);
    const int added = static_cast<int>(pages.size() - input_.spec().shape.size());
    std::vector<IndexMap::Axis> kept;
    std::vector<IndexMap::Axis> folded;
    for (int dim = 0; dim < std::ssize(pages); ++dim) {
      const bool reduces = std::ranges::count(params.dims, dim - added) > 0;
      (reduces ? folded : kept).push_back({pages[dim], strides[dim]});
      if (reduces) length_ *= pages[dim];
    }
    if (folded.empty()) check_dim(input_.spec(), params.dims[0]);
    kept.insert(kept.end(), folded.begin(), folded.end());
    return {kept};
  }

  // Unset where a slice overhangs the tensor.
  [[nodiscard]] std::optional<int64_t> page(int64_t result, int64_t step) const {
    if (slices_ == 1) return page_of_(result * length_ + step);
    const int64_t width = input_.spec().width_tiles();
    const int64_t height = input_.spec().height_tiles();
    const int64_t row = result / width % slices_ * length_ + step;
    if (row >= height) return std::nullopt;
    return (result / width / slices_ * height + row) * width + result % width;
  }

  [[nodiscard]] bool stays_in_shards() const {
    const TensorSpec& input = input_.spec();
    const TensorSpec& output = program_.op().outputs[0];
    const bool by_rows = axis_ == sim::ReduceAxis::Width;
    return axis_ && length_ == (by_rows ? input.width_tiles() : input.height_tiles()) && input.in_l1_shards() &&
           output.in_l1_shards() && output.tiled() && input.memory.layout == output.memory.layout &&
           input.memory.layout == (by_rows ? MemoryLayout::HeightSharded : MemoryLayout::WidthSharded) &&
           input.memory.shard->grid == output.memory.shard->grid &&
           (by_rows ? input.memory.shard->height == output.memory.shard->height
                    : input.memory.shard->width == output.memory.shard->width);
  }

  [[nodiscard]] std::vector<Results> deal() const {
    const TensorSpec& input = input_.spec();
    const TensorSpec& output = program_.op().outputs[0];
    std::vector<Results> shares;
    if (stays_in_shards()) {
      for (const Shard& shard : input_.shards().all()) {
        const int64_t columns = shard.columns.count;
        if (axis_ == sim::ReduceAxis::Width) {
          shares.push_back({shard.core, shard.rows.count, IndexMap({{shard.rows.count, 1}}, shard.rows.first)});
        } else {
          shares.push_back({shard.core, input.batches() * columns,
                            IndexMap({{input.batches(), input.width_tiles()}, {columns, 1}}, shard.columns.first)});
        }
      }
      return shares;
    }
    const int64_t results =
        output.tiled() ? std::min(input.pages() / length_, output.pages()) : output.rows() * output.width_tiles();
    // FastReduceNC deals its results out in turn, so the cores read neighbouring tiles together.
    const bool in_turn = !axis_ && !multiplies_;
    const std::vector<Share> split =
        split_work(results, program_.grid(), in_turn ? CoreOrder::AlongRows : CoreOrder::DownColumns);
    for (const auto& [core, units] : split) {
      shares.push_back({core, units.count,
                        in_turn ? IndexMap({{units.count, std::ssize(split)}}, std::ssize(shares))
                                : IndexMap({{units.count, 1}}, units.first)});
    }
    return shares;
  }

  // Tiles are read in batches only if every core has one to fill.
  void choose_batch(const Reduce& params, int64_t fewest_results) {
    constexpr int64_t kWidthBatch = 4;
    constexpr int64_t kLargestOuterBatch = 8;
    if (!axis_ && !multiplies_) batch_ = room_ = largest_divisor(length_, kLargestOuterBatch);
    if (!axis_ || !params.batches_reads || stays_in_shards() || folding_.negates()) return;
    if (axis_ == sim::ReduceAxis::Width) {
      if (fewest_results * length_ >= kWidthBatch) batch_ = room_ = kWidthBatch;
    } else if (slices_ > 1) {
      if (!params.on_sfpu || input_.spec().dtype != DataType::Float32) batch_ = room_ = program_.dst_tiles();
    } else if (fewest_results >= program_.dst_tiles()) {
      room_ = program_.dst_tiles();
      if (abreast_ == room_) batch_ = room_;
    }
  }

  // The scaler tile is mostly zeros, which the NoC copies in.
  Kernel read(DataMover& core, CircularBuffer& in, Results share) const {
    if (!multiplies_) core.spend(program_.step("scaler_tile"));
    int64_t left = share.count * steps_;
    int64_t filled = 0;
    for (int64_t first = 0; first < share.count; first += abreast_) {
      const int64_t count = std::min(abreast_, share.count - first);
      const int64_t batch = count < abreast_ && slices_ == 1 ? 1 : batch_;
      for (int64_t tile = 0; tile < count * steps_; ++tile) {
        if (filled == 0) co_await core.cb_reserve_back(in, std::min(batch, left));
        if (const std::optional<int64_t> source = page(share.nth(first + tile % count), tile / count))
          input_.read(core, *source);
        --left;
        if (++filled < batch && left > 0) continue;
        co_await core.noc_async_read_barrier();
        core.cb_push_back(in, std::exchange(filled, 0));
      }
    }
  }

  Kernel fold(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, int64_t results) const {
    const int64_t block = axis_ ? 1 : batch_;
    for (int64_t first = 0; first < results; first += abreast_) {
      const int64_t count = std::min(abreast_, results - first);
      core.tile_regs_acquire();
      for (int64_t done = 0; done < count * steps_; done += block) {
        co_await core.cb_wait_front(in, block);
        folding_.add(core, in, block, done < count);
        core.cb_pop_front(in, block);
      }
      for (int64_t result = 0; result < count; ++result) folding_.finish(core);
      for (int64_t result = 0; result < count; ++result) {
        co_await core.cb_reserve_back(out, 1);
        core.pack_tiles(out, 1);
        core.cb_push_back(out, 1);
      }
    }
  }

  // Each negated tile, and the maximum so far, go through L1.
  Kernel fold_negated(ComputeEngine& core, CircularBuffer& in, CircularBuffer& negated, CircularBuffer& maximum,
                      CircularBuffer& out, int64_t results) const {
    const Cycles negate = sfpu_cost(program_.board(), "neg");
    for (int64_t result = 0; result < results; ++result) {
      for (int64_t tile = 0; tile < steps_; ++tile) {
        co_await run_pass(core, {.a = &in, .sfpu = negate, .out = &negated}, 1, 1);
        core.tile_regs_acquire();
        if (tile > 0) {
          co_await core.cb_wait_front(maximum, 1);
          core.copy_tiles(maximum, 1);
          core.cb_pop_front(maximum, 1);
        }
        co_await core.cb_wait_front(negated, 1);
        folding_.add(core, negated, 1, tile == 0);
        core.cb_pop_front(negated, 1);
        co_await core.cb_reserve_back(maximum, 1);
        core.pack_tiles(maximum, 1);
        core.cb_push_back(maximum, 1);
      }
      co_await run_pass(core, {.a = &maximum, .sfpu = negate, .out = &out}, 1, 1);
    }
  }

  Kernel write(DataMover& core, CircularBuffer& out, Results share) const {
    for (int64_t result = 0; result < share.count; ++result) {
      co_await core.cb_wait_front(out, 1);
      write_columns(core, program_.output(), share.nth(result));
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
  }

  Program& program_;
  TensorPages& input_;
  Folding folding_;
  std::optional<sim::ReduceAxis> axis_;
  int64_t slices_;
  bool multiplies_;
  int64_t length_ = 1;   // Input tiles for each result.
  int64_t steps_ = 1;    // Those that the kernels go through.
  int64_t abreast_ = 1;  // Results that are in Dst together.
  int64_t batch_ = 1;    // Tiles to a barrier.
  int64_t room_ = 1;     // Tiles in half of the input's buffer.
  IndexMap page_of_;
};

}  // namespace

// The SFPU combines whole tiles, and reduces only the last. That is another pass over it, and two along its rows.
Folding::Folding(const Reduce& params, const Program& program)
    : function_(params.function), axis_(axis_within_tiles(params, program.op().inputs[0])), on_sfpu_(params.on_sfpu) {
  if (!on_sfpu_) return;
  const sim::Board& board = program.board();
  combine_ = sfpu_cost(board, function_ == ReduceFunction::Max   ? "binary_maximum"
                              : function_ == ReduceFunction::Min ? "binary_minimum"
                                                                 : "binary_add");
  finish_ = program.step("sfpu_init") + combine_ * (axis_ == sim::ReduceAxis::Width ? 2 : 1);
  if (function_ == ReduceFunction::Mean) finish_ += sfpu_cost(board, "arithmetic_scalar");
}

void Folding::add(ComputeEngine& core, const CircularBuffer& in, int64_t tiles, bool first) const {
  const bool sums = function_ == ReduceFunction::Sum || function_ == ReduceFunction::Mean;
  if (on_sfpu_) {
    core.copy_tiles(in, tiles);
    core.sfpu_tiles(first ? Cycles() : combine_, tiles);
  } else if (axis_) {
    core.reduce_tiles(sums ? sim::ReduceOp::Sum : sim::ReduceOp::Max, *axis_, in, tiles);
  } else {
    core.binary_tiles(sums ? sim::FpuOp::Add : sim::FpuOp::Multiply, in, in, tiles);
  }
}

void Folding::finish(ComputeEngine& core) const {
  if (on_sfpu_) core.sfpu_tiles(finish_, 1);
}

void write_columns(DataMover& core, TensorPages& output, int64_t result) {
  const TensorSpec& spec = output.spec();
  if (spec.tiled()) {
    output.write(core, result);
    return;
  }
  const Range columns = Range{result % spec.width_tiles() * kTileSide, kTileSide}.clipped(spec.dim(-1));
  for (int64_t column = columns.first; column < columns.end(); column += kFaceSide) {
    output.write(core, result / spec.width_tiles(),
                 element_size(spec.dtype) * std::min(kFaceSide, columns.end() - column), column);
  }
}

void build(const Reduce& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const std::optional<sim::ReduceAxis> axis = axis_within_tiles(params, input);
  if (params.dims.empty()) throw Error("a reduction needs a dimension");
  if (input.tiled() && (program.output().spec().tiled() || axis == sim::ReduceAxis::Height)) {
    program.make<TileReduction>(params, program).start(params);
  } else if (!input.tiled() && axis && params.dims.size() == 1) {
    build_on_rows(params, program);
  } else {
    throw Error("this reduction needs tiled tensors");
  }
}

}  // namespace tensim::kernels
