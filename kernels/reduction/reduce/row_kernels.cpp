// Reductions of row-major tensors, which the compute kernel tilizes a chunk at a time.

#include "kernels/core/passes.h"
#include "kernels/reduction/reduce/parts.h"

namespace tensim::kernels {
namespace {

// A core's units are rows along the width. Along the height they are the columns of tiles of each slice.
class RowReduction {
 public:
  RowReduction(const Reduce& params, Program& program)
      : program_(program),
        input_(program.input().spec()),
        folding_(params, program),
        along_width_(axis_within_tiles(params, input_) == sim::ReduceAxis::Width),
        slices_(height_slices(params, program.op())),
        chunk_(std::min(along_width_ ? input_.width_tiles() : input_.height_tiles(), kLargestChunk)),
        slab_(along_width_ ? chunk_ : 1),
        length_(along_width_ ? round_up(input_.width_tiles(), chunk_) : ceil_div(input_.height_tiles(), slices_)) {}

  void start() const {
    const DataType result = program_.output().spec().dtype;
    const int64_t all = along_width_ ? input_.rows() : input_.batches() * slices_ * input_.width_tiles();
    for (const auto& [core, units] : program_.loops(split_work(all, program_.grid()), along_width_ ? kTileSide : 1)) {
      const Buffers buffers{program_.buffer(core, "rows", 2 * slab_, input_.dtype),
                            program_.buffer(core, "tiles", std::max<int64_t>(chunk_, 2), input_.dtype),
                            program_.buffer(core, "partial", 1, input_.dtype), program_.buffer(core, "out", 2, result)};
      program_.buffer(core, "identity", 1, input_.dtype);
      program_.buffer(core, "scaler", 1, result);
      program_.reader(core, &RowReduction::read, *this, buffers.rows, units);
      program_.compute(core, &RowReduction::fold, *this, buffers, results(units));
      program_.writer(core, &RowReduction::write, *this, buffers.out, units);
    }
  }

 private:
  static constexpr int64_t kLargestChunk = 8;

  struct Buffers {
    CircularBuffer& rows;
    CircularBuffer& tiles;
    CircularBuffer& partial;
    CircularBuffer& out;
  };
  struct Slab {
    Range rows;
    Range columns;
  };

  [[nodiscard]] int64_t results(Range units) const {
    return along_width_ ? ceil_div(units.count, kTileSide) : units.count;
  }
  static Range rows_of(Range units, int64_t result) {
    return Range{units.first + result * kTileSide, kTileSide}.clipped(units.end());
  }

  [[nodiscard]] Slab slab(Range units, int64_t result, int64_t tile) const {
    const auto columns = [&](int64_t first) {
      return Range{first * kTileSide, slab_ * kTileSide}.clipped(input_.dim(-1));
    };
    if (along_width_) return {rows_of(units, result), columns(tile)};
    const int64_t unit = units.first + result;
    const int64_t slice = unit / input_.width_tiles();
    const Range rows = Range{(slice % slices_ * length_ + tile) * kTileSide, kTileSide}.clipped(input_.dim(-2));
    return {{slice / slices_ * input_.padded_height() + rows.first, rows.count}, columns(unit % input_.width_tiles())};
  }

  // Each slab is first overwritten with a tile of the function's identity.
  Kernel read(DataMover& core, CircularBuffer& buffer, Range units) const {
    const Cycles local_read = program_.step("local_read");
    core.spend(program_.step("scaler_tile") + fill_cost(program_.board(), buffer.page_size()));
    for (int64_t result = 0; result < results(units); ++result) {
      for (int64_t tile = 0; tile < length_; tile += slab_) {
        const auto [rows, columns] = slab(units, result, tile);
        co_await core.cb_reserve_back(buffer, slab_);
        core.noc_async_copy_local(slab_, buffer.page_size(), local_read);
        for (int64_t row = rows.first; row < rows.end(); ++row)
          program_.input().read(core, row, element_size(input_.dtype) * columns.count, columns.first);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(buffer, slab_);
      }
    }
  }

  Kernel fold(ComputeEngine& core, Buffers buffers, int64_t count) const {
    for (int64_t result = 0; result < count; ++result) {
      for (int64_t done = 0; done < length_; done += chunk_) {
        const int64_t tiles = std::min(chunk_, length_ - done);
        co_await tilize_rows(core, {buffers.rows, buffers.tiles, tiles / slab_, slab_, program_.dst_tiles()});
        core.tile_regs_acquire();
        if (done > 0) {
          co_await core.cb_wait_front(buffers.partial, 1);
          core.copy_tiles(buffers.partial, 1);
          core.cb_pop_front(buffers.partial, 1);
        }
        for (int64_t tile = 0; tile < tiles; ++tile) {
          co_await core.cb_wait_front(buffers.tiles, 1);
          folding_.add(core, buffers.tiles, 1, done + tile == 0);
          core.cb_pop_front(buffers.tiles, 1);
        }
        folding_.finish(core);
        CircularBuffer& target = done + tiles == length_ ? buffers.out : buffers.partial;
        co_await core.cb_reserve_back(target, 1);
        core.pack_tiles(target, 1);
        core.cb_push_back(target, 1);
      }
    }
  }

  Kernel write(DataMover& core, CircularBuffer& out, Range units) const {
    TensorPages& output = program_.output();
    for (int64_t result = 0; result < results(units); ++result) {
      co_await core.cb_wait_front(out, 1);
      if (along_width_) {
        const Range rows = rows_of(units, result);
        for (int64_t row = rows.first; row < rows.end(); ++row)
          output.write(core, row, element_size(output.spec().dtype));
      } else {
        write_columns(core, output, units.first + result);
      }
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
  }

  Program& program_;
  const TensorSpec& input_;
  Folding folding_;
  bool along_width_;
  int64_t slices_;
  int64_t chunk_;   // Tiles that are tilized, and then reduced, together.
  int64_t slab_;    // The width, in tiles, of the 32 rows that are read behind one barrier.
  int64_t length_;  // Tiles for each result.
};

}  // namespace

void build_on_rows(const Reduce& params, Program& program) {
  const bool along_width = axis_within_tiles(params, program.input().spec()) == sim::ReduceAxis::Width;
  if (along_width && program.output().spec().tiled()) throw Error("rows that are reduced along their width give rows");
  program.make<RowReduction>(params, program).start();
}

}  // namespace tensim::kernels
