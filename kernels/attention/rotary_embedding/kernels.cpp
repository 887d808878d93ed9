// Each core rotates a row of tiles at a time.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

// A core with more rows than this reads cos and sin again for each.
constexpr int64_t kMostRowsKept = 8;

struct RotaryCore {
  Program& program;
  Range rows;  // Counted head by head within each position, so that a position's cos and sin are read once.
  CircularBuffer& in;
  CircularBuffer& angles;
  CircularBuffer& scratch;
  CircularBuffer& out;

  [[nodiscard]] const TensorSpec& x() const { return program.input().spec(); }
  [[nodiscard]] int64_t width() const { return x().width_tiles(); }
  [[nodiscard]] bool new_position(int64_t row) const {
    return row == rows.first || row % x().batches() == 0 || rows.count > kMostRowsKept;
  }
  [[nodiscard]] Range pages_of(int64_t row) const {
    return {(row % x().batches() * x().height_tiles() + row / x().batches()) * width(), width()};
  }

  Kernel read(DataMover& core) const {
    if (program.op().has(RotaryEmbedding::Rotation)) {
      program.input(RotaryEmbedding::Rotation).read(core, 0);
      co_await core.noc_async_read_barrier();
    }
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      if (new_position(row)) {
        co_await core.cb_reserve_back(angles, 1);
        for (const auto table : {RotaryEmbedding::Cos, RotaryEmbedding::Sin}) {
          TensorPages& tensor = program.input(table);
          // One row of angles may serve every position.
          const int64_t first = tensor.spec().height_tiles() > 1 ? row / x().batches() * width() : 0;
          for (int64_t tile = 0; tile < width(); ++tile) tensor.read(core, first + tile);
        }
        co_await core.noc_async_read_barrier();
        core.cb_push_back(angles, 1);
      }
      co_await read_pages(core, {program.input(), pages_of(row), in, width()});
    }
  }

  Kernel compute(ComputeEngine& core) const {
    const int64_t block = largest_divisor(width(), program.dst_tiles());
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      co_await core.cb_wait_front(in, width());
      for (int64_t done = 0; done < width(); done += block) {
        core.tile_regs_acquire();
        if (program.op().has(RotaryEmbedding::Rotation)) {
          for (int64_t tile = 0; tile < block; ++tile) core.matmul_block(in, in, 1, 1, 1);
        } else {
          core.binary_tiles(sim::FpuOp::Multiply, in, in, block, /*broadcast=*/true);
        }
        core.pack_tiles(scratch, block);
        core.cb_push_back(scratch, block);
      }
      co_await run_pass(core, {.op = TileOp::Multiply, .a = &scratch, .b = &angles, .out = &scratch}, width(), block);
      co_await run_pass(core, {.op = TileOp::Multiply, .a = &in, .b = &angles, .out = &scratch}, width(), block);
      co_await core.cb_wait_front(scratch, 2 * width());
      co_await run_pass(core, {.op = TileOp::Add, .a = &scratch, .b = &scratch, .out = &out}, width(), block);
      core.cb_pop_front(scratch, width());
      if (row + 1 == rows.end() || (!x().in_l1_shards() && new_position(row + 1))) core.cb_pop_front(angles, 1);
    }
  }

  Kernel write(DataMover& core) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      co_await write_pages(core, {program.output(), pages_of(row), out, width()});
    }
  }
};

}  // namespace

void build(const RotaryEmbedding& /*params*/, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const DataType dtype = input.spec().dtype;
  if (!input.spec().tiled()) throw Error("rotary embedding needs a tiled input");
  const int64_t width = input.spec().width_tiles();
  const bool sharded = input.spec().in_l1_shards();
  std::vector<Share> shares;
  if (sharded) {
    for (const Shard& shard : input.shards().all()) shares.push_back({shard.core, shard.rows});
  } else if (!program.op().has(RotaryEmbedding::Rotation)) {
    shares = split_work(input.spec().rows() / kTileSide, program.grid(), CoreOrder::AlongRows);
  } else {
    // In the Llama form, all heads of a position stay together.
    const int64_t heads = input.spec().dim(-3);
    shares = split_with_cliff(input.spec().rows() / kTileSide / heads, program.grid());
    for (Share& share : shares) share.units = {share.units.first * heads, share.units.count * heads};
  }
  for (const auto& [core, rows] : shares) {
    const int64_t tiles = rows.count * width;
    const auto& plan = program.keep(RotaryCore{
        program, rows, sharded ? program.input_shard(core, input, tiles) : program.buffer(core, "in", 2 * width, dtype),
        program.buffer(core, "cos and sin", 2, dtype), program.buffer(core, "scratch", 2 * width, dtype),
        sharded ? program.output_shard(core, output, tiles)
                : program.buffer(core, "out", 2 * width, output.spec().dtype)});
    if (!sharded) program.other_buffers(core, 6 * width + 2);
    program.compute(core, &RotaryCore::compute, plan);
    // Sharded, cos and sin lie on the same cores.
    if (sharded) {
      plan.angles.push(1, Cycles());
      continue;
    }
    program.reader(core, &RotaryCore::read, plan);
    program.writer(core, &RotaryCore::write, plan);
  }
}

}  // namespace tensim::kernels
