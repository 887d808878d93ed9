// Each core takes a run of NCHW tiles, and works out a scale for each channel that it meets.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/batch_norm/op.h"

namespace tensim::kernels {
namespace {

struct BatchNormCore {
  Program& program;
  Range tiles;
  CircularBuffer& in;
  CircularBuffer& statistics;
  CircularBuffer& scale;
  CircularBuffer& scratch;
  CircularBuffer& out;

  [[nodiscard]] int64_t plane() const {
    return program.input().spec().height_tiles() * program.input().spec().width_tiles();
  }
  // The tiles from `first` on that lie in the same channel.
  [[nodiscard]] Range run_at(int64_t first) const {
    return Range{first, plane() - first % plane()}.clipped(tiles.end());
  }

  // Whether each step multiplies: the mean, the deviation, and any weight and bias.
  [[nodiscard]] std::vector<bool> steps() const {
    std::vector<bool> multiplies = {false, true};
    if (program.op().has(BatchNorm::Weight)) multiplies.push_back(true);
    if (program.op().has(BatchNorm::Bias)) multiplies.push_back(false);
    return multiplies;
  }

  Kernel normalize_on_fpu(ComputeEngine& core) const {
    const std::vector<bool> all = steps();
    for (size_t step = 0; step < all.size(); ++step) {
      const Pass pass{.op = all[step] ? TileOp::Multiply : TileOp::Add,
                      .a = step == 0 ? &in : &scratch,
                      .b = step == 1 ? &scale : &statistics,
                      .out = step + 1 == all.size() ? &out : &scratch};
      co_await run_pass(core, pass, 1, 1);
    }
  }

  // The tile stays in Dst. In 32 bits a product needs no rounding, and takes as long as a sum.
  Kernel normalize_on_sfpu(ComputeEngine& core) const {
    co_await core.cb_wait_front(scale, 1);
    co_await core.cb_wait_front(in, 1);
    core.tile_regs_acquire();
    core.copy_tiles(in, 1);
    core.cb_pop_front(in, 1);
    for (size_t step = steps().size(); step > 0; --step) {
      core.reconfigure();
      core.copy_tiles(statistics, 1);
      core.sfpu_tiles(sfpu_cost(program.board(), "binary_add") + program.step("sfpu_init"), 1);
    }
    co_await core.cb_reserve_back(out, 1);
    core.pack_tiles(out, 1);
    core.cb_push_back(out, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    const Cycles rsqrt = sfpu_cost(program.board(), "rsqrt");
    for (int64_t first = tiles.first; first < tiles.end(); first = run_at(first).end()) {
      co_await run_pass(
          core,
          {.op = TileOp::Add, .a = &statistics, .a_use = Use::Hold, .b = &statistics, .sfpu = rsqrt, .out = &scale}, 1,
          1);
      for (int64_t tile = 0; tile < run_at(first).count; ++tile)
        co_await (program.compute_config().fp32_dest_acc ? normalize_on_sfpu(core) : normalize_on_fpu(core));
      core.cb_pop_front(scale, 1);
      core.cb_pop_front(statistics, 1);
    }
  }

  // For each channel the writer also fetches its statistics, and spreads each across a tile.
  Kernel write(DataMover& core) const {
    const int64_t channels = program.input().spec().dim(-3);
    for (int64_t first = tiles.first; first < tiles.end(); first = run_at(first).end()) {
      co_await core.cb_reserve_back(statistics, 1);
      for (size_t i = 1; i < program.op().inputs.size(); ++i) {
        TensorPages& statistic = program.input(i);
        statistic.read(core, first / plane() % channels);
        co_await core.noc_async_read_barrier();
        core.spend(fill_cost(program.board(), statistic.page_size()));
      }
      core.cb_push_back(statistics, 1);
      co_await write_pages(core, {program.output(), run_at(first), out});
    }
  }
};

}  // namespace

void build(const BatchNorm& /*params*/, Program& program) {
  TensorPages& input = program.input();
  if (!input.spec().tiled()) throw Error("batch norm needs a tiled input");
  const DataType dtype = input.spec().dtype;
  program.launch_on(program.grid());
  const int64_t period = period_unless_rare(input.spec().height_tiles() * input.spec().width_tiles());
  for (const auto& [core, tiles] :
       program.loops(split_work(input.spec().pages(), program.grid(), CoreOrder::AlongRows), period)) {
    const auto& plan = program.keep(BatchNormCore{
        program, tiles, program.buffer(core, "in", 2, dtype), program.buffer(core, "statistics", 2, dtype),
        program.buffer(core, "scale", 2, dtype), program.buffer(core, "scratch", 2, dtype),
        program.buffer(core, "out", 2, program.output().spec().dtype)});
    program.reader(core, read_pages, Stream{input, tiles, plan.in});
    program.compute(core, &BatchNormCore::compute, plan);
    program.writer(core, &BatchNormCore::write, plan);
  }
}

}  // namespace tensim::kernels
