// Four passes over each row of tiles: the rotation, the two products and their sum.

#include "kernels/attention/cold_pass.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/attention/rotary_embedding/kernels.h"

namespace tensim::kernels {
namespace {

// A core with more rows than this in a batch reads cos and sin again for each.
constexpr int64_t kMostRowsKept = 8;

struct RowwiseRotary {
  Program& program;
  int64_t width = 1;
  Range batches;
  int64_t heads = 1;
  Range positions;      // In rows of tiles.
  bool decode = false;  // Cos and sin are one row each, in the core's shards.
  CircularBuffer& in;
  CircularBuffer& angles;
  CircularBuffer& rotated;
  CircularBuffer& by_sin;
  CircularBuffer& by_cos;
  CircularBuffer& out;

  [[nodiscard]] int64_t rows() const { return batches.count * heads * positions.count; }
  [[nodiscard]] bool by_matrix() const { return program.op().has(RotaryEmbedding::Rotation) || width == 1; }
  [[nodiscard]] int64_t first_page(int64_t row) const {
    const int64_t head = batches.first * heads + row / positions.count;
    return (head * program.input().spec().height_tiles() + positions.first + row % positions.count) * width;
  }

  // Cos and sin come under the same barrier as the input, so its buffer stands for theirs.
  Kernel read(DataMover& core) const {
    program.input(RotaryEmbedding::Rotation).read(core, 0);
    co_await core.noc_async_read_barrier();
    const bool per_head = program.op().input(RotaryEmbedding::Cos).dim(-3) > 1;
    const bool reloads = per_head || heads * positions.count > kMostRowsKept;
    for (int64_t row = 0; row < rows(); ++row) {
      const int64_t head = row / positions.count % heads;
      const bool with_angles = reloads || head == 0;
      core.spend(program.board().risc.buffer_call * (with_angles ? 4 : 0));
      co_await core.cb_reserve_back(in, width);
      for (int64_t column = 0; column < width; ++column) {
        program.input().read(core, first_page(row) + column);
        if (!with_angles) continue;
        for (const auto name : {RotaryEmbedding::Sin, RotaryEmbedding::Cos}) {
          TensorPages& table = program.input(name);
          const int64_t line =
              (per_head ? head * table.spec().height_tiles() : 0) + positions.first + row % positions.count;
          table.read(core, (line * width + column) % table.spec().pages());
        }
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in, width);
    }
  }

  // Without a matrix, one half is negated and the other copied, which changes routine for each pair of tiles.
  Kernel rotate(ComputeEngine& core, Cycles fetch) const {
    co_await core.cb_wait_front(in, width);
    co_await core.cb_reserve_back(rotated, width);
    core.spend(by_matrix() ? fetch : fetch * 2);
    for (int64_t done = 0; done < width; done += program.dst_tiles()) {
      const int64_t count = std::min(program.dst_tiles(), width - done);
      core.tile_regs_acquire();
      if (by_matrix()) {
        for (int64_t tile = 0; tile < count; ++tile) core.matmul_block(in, angles, 1, 1, 1);
      } else {
        core.binary_tiles(sim::FpuOp::Multiply, in, angles, ceil_div(count, 2), /*broadcast=*/true);
        core.copy_tiles(in, ceil_div(count, 2));
      }
      core.pack_tiles(rotated, count);
    }
    core.cb_push_back(rotated, width);
  }

  Kernel compute(ComputeEngine& core) const {
    const int64_t block = std::min(width, program.dst_tiles());
    const TileOp product = decode ? TileOp::MultiplyBroadcast : TileOp::Multiply;
    if (by_matrix()) core.spend(program.step("matmul_startup"));
    for (int64_t row = 0; row < rows(); ++row) {
      const Cycles fetch = fetch_time(program, row == 0);
      co_await rotate(core, fetch);
      co_await run_cold_pass(core, fetch, {.op = product, .a = &rotated, .b = &angles, .out = &by_sin}, width, block);
      co_await run_cold_pass(core, fetch, {.op = product, .a = &in, .b = &angles, .out = &by_cos}, width, block);
      co_await run_cold_pass(core, fetch,
                             {.op = TileOp::Add, .a = &by_cos, .b = &by_sin, .b_use = Use::Consume, .out = &out}, width,
                             block);
    }
  }

  // It first clears a row of tiles, for any positions beyond cos and sin.
  Kernel write(DataMover& core) const {
    core.spend(fill_cost(program.board(), out.page_size() * width));
    for (int64_t row = 0; row < rows(); ++row)
      co_await write_pages(core, {program.output(), {first_page(row), width}, out, width});
  }
};

RowwiseRotary& start_rows(Program& program, LogicalCore core, int64_t width, bool decode, CircularBuffer& in,
                          CircularBuffer& out) {
  const DataType dtype = program.input().spec().dtype;
  CircularBuffer& angles = program.alias(core, "cos and sin", 1, program.op().input(RotaryEmbedding::Cos).dtype);
  angles.push(1, Cycles());
  return program.keep(RowwiseRotary{program,
                                    width,
                                    {0, 1},
                                    1,
                                    {0, 1},
                                    decode,
                                    in,
                                    angles,
                                    program.buffer(core, "rotated", width, dtype),
                                    program.buffer(core, "by sin", width, dtype),
                                    program.buffer(core, "by cos", width, dtype),
                                    out});
}

// A user's row-major heads are taken for one tile.
void rotate_users(const RotaryEmbedding& params, Program& program) {
  TensorPages& input = program.input();
  const bool tiled = input.spec().tiled();
  const int64_t width = tiled ? input.spec().width_tiles() : 1;
  const auto start = [&](LogicalCore core, int64_t rows) {
    RowwiseRotary& plan = start_rows(program, core, width, tiled, program.input_shard(core, input, rows * width),
                                     program.output_shard(core, program.output(), rows * width));
    plan.heads = rows;
    program.compute(core, &RowwiseRotary::compute, plan);
  };
  std::vector<LogicalCore> cores;
  for (const Shard& shard : input.shards().all()) {
    start(shard.core, tiled ? shard.rows.count : 1);
    cores.push_back(shard.core);
  }
  if (params.with_keys) {
    for (const LogicalCore core : cores_beside(cores, cores.size(), program.grid())) start(core, 1);
  } else {
    const CoreRange box = bounding_box(cores);
    for (int y = box.first.y; y <= box.last.y; ++y) {
      for (int x = box.first.x; x <= box.last.x; ++x) program.launch_on(LogicalCore{x, y});
    }
  }
  for (size_t i = 1; i < program.op().inputs.size(); ++i) {
    if (program.input(i).spec().sharded()) program.input(i).note_all_shards();
  }
}

// The cores share the batch and then the positions. All heads of a position stay together.
void rotate_sequences(Program& program) {
  const TensorSpec& x = program.input().spec();
  const int64_t width = x.width_tiles();
  const int64_t batch = x.batches() / x.dim(-3);
  const int64_t batch_cores = std::min<int64_t>(batch, program.grid().cores());
  const int64_t position_cores = std::min(program.grid().cores() / batch_cores, x.height_tiles());
  const int64_t batches = ceil_div(batch, batch_cores);
  const int64_t positions = ceil_div(x.height_tiles(), position_cores);
  program.launch_on(program.grid());
  for (int64_t index = 0; index < batch_cores * position_cores; ++index) {
    const Range own_batches = Range{index / position_cores * batches, batches}.clipped(batch);
    const Range own_positions = Range{index % position_cores * positions, positions}.clipped(x.height_tiles());
    if (own_batches.count == 0 || own_positions.count == 0) continue;
    const LogicalCore core = nth_core(index, program.grid(), CoreOrder::AlongRows);
    const int64_t held = positions * x.dim(-3) > kMostRowsKept ? 2 : 2 * positions;
    RowwiseRotary& plan = start_rows(program, core, width, false, program.buffer(core, "in", 2 * width, x.dtype),
                                     program.buffer(core, "out", 2 * width, program.output().spec().dtype));
    plan.batches = own_batches;
    plan.heads = x.dim(-3);
    plan.positions = own_positions;
    program.other_buffers(core, (2 * held + 1) * width + 1);
    program.reader(core, &RowwiseRotary::read, plan);
    program.compute(core, &RowwiseRotary::compute, plan);
    program.writer(core, &RowwiseRotary::write, plan);
  }
}

}  // namespace

void rotate_row_by_row(const RotaryEmbedding& params, Program& program) {
  if (rotates_in_shards(params, program.op())) {
    rotate_users(params, program);
  } else {
    rotate_sequences(program);
  }
}

}  // namespace tensim::kernels
