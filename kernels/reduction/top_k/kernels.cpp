// Each core takes whole rows of tiles, or several cores share each row and one more merges what they find.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/reduction/signals.h"
#include "kernels/reduction/sorting.h"
#include "kernels/reduction/top_k/op.h"
#include "kernels/reduction/top_k/split.h"

namespace tensim::kernels {
namespace {

class TopKKernels {
 public:
  TopKKernels(const TopK& params, Program& program)
      : params_(params),
        program_(program),
        values_(program.input().spec().dtype),
        indices_(program.op().outputs.back().dtype),
        rows_(program.input().spec().rows() / kTileSide),
        width_(program.input().spec().width_tiles()),
        kept_(program.output().spec().width_tiles()) {}

  void start_on_whole_rows() const {
    for (const auto& [core, rows] : program_.deal(rows_, CoreOrder::AlongRows)) {
      const TilePair in = buffers(core, "in", 2, values_);
      const TilePair out = buffers(core, "out", kept_, values_);
      const SortNetwork network(program_, core, buffers(core, "sorted", 4 + 2 * kept_, sorted_type(values_)));
      program_.reader(core, &TopKKernels::read, *this, in, rows, Range{0, width_});
      program_.compute(core, &TopKKernels::insert, *this, network, in, out, rows.count);
      program_.writer(core, &TopKKernels::write, *this, out, rows);
    }
  }

  void start_on_split_rows() const {
    const int64_t cores = params_.cores_per_row;
    const GridSize grid = program_.grid();
    const int columns = static_cast<int>(largest_divisor(cores, grid.x));
    const GridSize box = rectangle_for(cores, grid).value_or(GridSize{columns, static_cast<int>(cores / columns)});
    if (width_ % cores != 0 || box.y >= grid.y) throw Error("top-k cannot share a row between {} cores", cores);
    const DataType sorted = sorted_type(values_);
    const Gathering gathering{{0, box.y}, box, program_.semaphore("ready"), program_.semaphore("sent")};
    const int64_t share = width_ / cores;
    for (int64_t index = 0; index < cores; ++index) {
      const LogicalCore core = nth_core(index, box, CoreOrder::AlongRows);
      const TilePair in = buffers(core, "in", 4, values_);
      const TilePair out = buffers(core, "out", 2, sorted);
      static_cast<void>(buffers(core, "gathered", cores * kept_, sorted));  // Every core has the room of both roles.
      const SortNetwork network(program_, core, buffers(core, "sorted", share, sorted));
      program_.reader(core, &TopKKernels::read, *this, in, Range{0, rows_}, Range{index * share, share});
      program_.compute(core, &TopKKernels::select, *this, network, in, out, share);
      program_.writer(core, &TopKKernels::send, *this, out, gathering);
    }
    const LogicalCore core = gathering.merger;
    static_cast<void>(buffers(core, "in", 4, values_));
    const TilePair gathered = buffers(core, "gathered", cores * kept_, sorted);
    const TilePair out = buffers(core, "out", 2, values_);
    const SortNetwork network(program_, core, buffers(core, "sorted", cores * kept_, sorted));
    program_.reader(core, &TopKKernels::gather, *this, gathered, gathering);
    program_.compute(core, &TopKKernels::merge, *this, network, gathered, out);
    program_.writer(core, &TopKKernels::write, *this, out, Range{0, rows_});
  }

 private:
  struct Gathering {
    LogicalCore merger;
    GridSize senders;
    Semaphore& ready;
    Semaphore& sent;
  };

  [[nodiscard]] TilePair buffers(LogicalCore core, std::string_view name, int64_t tiles, DataType values) const {
    return pair_of_buffers(program_, core, name, tiles, values, indices_);
  }

  Kernel read(DataMover& core, TilePair in, Range rows, Range columns) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t column = columns.first; column < columns.end(); ++column) {
        co_await core.cb_reserve_back(in.values, 1);
        program_.input().read(core, row * width_ + column);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(in.values, 1);
        co_await generate_indices(core, program_, in.indices, params_.copies_index_rows);
      }
    }
  }

  // Each new tile is sorted with each of the best so far, and what loses goes on to the next.
  Kernel insert(ComputeEngine& core, SortNetwork network, TilePair in, TilePair out, int64_t rows) const {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t tile = 0; tile < width_; ++tile) {
        co_await network.take(core, in, 0, 1);
        for (int64_t best = 0; best < std::min(tile, kept_); ++best) {
          co_await network.wait_for_packer(core);
          network.step(core, kPassesToSort64);
        }
      }
      co_await network.give(core, out, kept_);
    }
  }

  Kernel select(ComputeEngine& core, SortNetwork network, TilePair in, TilePair out, int64_t tiles) const {
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t done = 0; done < tiles; done += 2)
        co_await network.take(core, in, kept_ > 1 ? kPassesToSort64 : kPassesToSort32,
                              std::min<int64_t>(tiles - done, 2));
      co_await network.merge_runs(core, tiles, kept_);
      co_await network.give(core, out, kept_, /*transposing=*/false);
    }
  }

  Kernel send(DataMover& core, TilePair out, Gathering gathering) const {
    for (int64_t row = 0; row < rows_; ++row) {
      co_await core.noc_semaphore_wait(gathering.ready, 1);
      for (int64_t tile = 0; tile < 2 * kept_; ++tile) {
        CircularBuffer& buffer = tile < kept_ ? out.values : out.indices;
        co_await core.cb_wait_front(buffer, 1);
        core.noc_async_write(core.l1_of(gathering.merger), buffer.page_size());
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(buffer, 1);
      }
      co_await signal_one(core, gathering.sent, gathering.merger);
    }
  }

  Kernel gather(DataMover& core, TilePair gathered, Gathering gathering) const {
    const int64_t tiles = gathered.values.pages();
    const CoreRange senders{{0, 0}, {gathering.senders.x - 1, gathering.senders.y - 1}};
    for (int64_t row = 0; row < rows_; ++row) {
      co_await core.cb_reserve_back(gathered.values, tiles);
      co_await core.cb_reserve_back(gathered.indices, tiles);
      co_await signal_all(core, gathering.ready, senders);
      co_await core.noc_semaphore_wait(gathering.sent, gathering.senders.cores());
      core.cb_push_back(gathered.values, tiles);
      core.cb_push_back(gathered.indices, tiles);
    }
  }

  Kernel merge(ComputeEngine& core, SortNetwork network, TilePair gathered, TilePair out) const {
    const int64_t tiles = gathered.values.pages();
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t tile = 0; tile < tiles; ++tile) co_await network.take(core, gathered, 0, 1, /*transposing=*/false);
      co_await network.merge_runs(core, tiles, kept_);
      co_await network.give(core, out, kept_);
    }
  }

  Kernel write(DataMover& core, TilePair out, Range rows) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      const Range tiles{row * kept_, kept_};
      co_await write_pages(core, Stream{program_.output(), tiles, out.values});
      co_await write_pages(core, Stream{program_.output(program_.op().outputs.size() - 1), tiles, out.indices});
    }
  }

  TopK params_;
  Program& program_;
  DataType values_;
  DataType indices_;
  int64_t rows_;  // These three count tiles.
  int64_t width_;
  int64_t kept_;
};

}  // namespace

void build(const TopK& params, Program& program) {
  if (!program.input().spec().tiled()) throw Error("top-k needs a tiled input");
  program.set_compute(compute_for_formats(program.op()));
  program.set_l1_advice("Take fewer elements, or sort the rows.");
  const auto& kernels = program.make<TopKKernels>(params, program);
  params.cores_per_row > 1 ? kernels.start_on_split_rows() : kernels.start_on_whole_rows();
}

}  // namespace tensim::kernels
