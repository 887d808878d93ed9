// Blocks are relayed from core to core instead of being multicast.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/matmul/minimal_matmul/op.h"
#include "kernels/matmul/program_parts.h"

namespace tensim::kernels {
namespace {

// A core's place in the chain that carries one operand.
struct Link {
  std::optional<LogicalCore> upstream;
  std::optional<LogicalCore> downstream;
  Semaphore* ready = nullptr;
  Semaphore* valid = nullptr;
};

struct Worker {
  Range rows;
  Range columns;
  int64_t deferred_until = 0;  // The block of K before which the previous output block is written.
  CircularBuffer* in0 = nullptr;
  CircularBuffer* in1 = nullptr;
  CircularBuffer* bias = nullptr;
  CircularBuffer* sums = nullptr;
  CircularBuffer* out = nullptr;
};

struct RelayMatmul {
  Program& program;
  MinimalMatmul params;
  MatmulProblem problem;
  Cycles activation;

  struct Block {
    Range rows;
    Range columns;
    bool reuses_in0;  // K turns round at each step along N, so the last block of in0 is also the next one's first.
  };

  [[nodiscard]] int64_t k_blocks() const { return ceil_div(problem.k, params.block_k); }
  [[nodiscard]] int64_t in0_tiles() const { return params.block_m * params.block_k; }
  [[nodiscard]] int64_t in1_tiles() const { return params.block_k * params.block_n; }

  [[nodiscard]] std::vector<Block> blocks_of(const Worker& worker) const {
    std::vector<Block> blocks;
    for (int64_t row = worker.rows.first; row < worker.rows.end(); row += params.block_m) {
      for (int64_t column = worker.columns.first; column < worker.columns.end(); column += params.block_n) {
        blocks.push_back({Range{row, params.block_m}.clipped(worker.rows.end()),
                          Range{column, params.block_n}.clipped(worker.columns.end()), column > worker.columns.first});
      }
    }
    return blocks;
  }

  Kernel relay(DataMover& core, const Link& link, CircularBuffer& buffer, int64_t pages, TileMatrix matrix, Range rows,
               Range columns, bool is_in0) const {
    co_await core.cb_reserve_back(buffer, pages);
    if (link.upstream) {
      core.noc_semaphore_inc(*link.ready, *link.upstream);
      co_await core.noc_semaphore_wait(*link.valid, 1);
    } else {
      matrix.read(core, rows, columns);
      co_await core.noc_async_read_barrier();
    }
    core.cb_push_back(buffer, pages);
    if (!link.downstream) co_return;
    co_await core.noc_semaphore_wait(*link.ready, 1);
    // The rows of a block of in0 follow each other. Those of in1 may end in padding, which is not sent.
    const int64_t writes = is_in0 ? 1 : rows.count;
    for (int64_t write = 0; write < writes; ++write)
      core.noc_async_write(core.l1_of(*link.downstream), buffer.page_size() * (rows.count * columns.count / writes));
    co_await core.noc_async_writes_flushed();
    core.noc_semaphore_inc(*link.valid, *link.downstream);
  }

  // `height` rows of tiles at a time.
  Kernel write(DataMover& core, const Worker& worker, Block block, int64_t height) const {
    for (int64_t row = 0; row < params.block_m; row += height) {
      co_await core.cb_wait_front(*worker.out, height * params.block_n);
      problem.out(program.output(), 0).write(core, block.rows.overlap({block.rows.first + row, height}), block.columns);
      co_await core.noc_async_writes_flushed();
      core.cb_pop_front(*worker.out, height * params.block_n);
    }
  }

  Kernel feed(DataMover& core, const Worker& worker, Link link, bool is_in0, bool writes) const {
    const std::vector<Block> blocks = blocks_of(worker);
    std::optional<Block> unwritten;
    bool forwards = true;
    for (const Block& block : blocks) {
      if (!block.reuses_in0) forwards = true;
      for (int64_t step = 0; step < k_blocks(); ++step) {
        if (unwritten && step == worker.deferred_until)
          co_await write(core, worker, *std::exchange(unwritten, {}), params.block_m);
        const Range depth{(forwards ? step : k_blocks() - 1 - step) * params.block_k, params.block_k};
        if (!is_in0) {
          co_await relay(core, link, *worker.in1, in1_tiles(), problem.b(program.input(MinimalMatmul::B), 0), depth,
                         block.columns, is_in0);
        } else if (step > 0 || !block.reuses_in0) {
          co_await relay(core, link, *worker.in0, in0_tiles(), problem.a(program.input(MinimalMatmul::A), 0),
                         block.rows, depth, is_in0);
        }
      }
      forwards = !forwards;
      if (!writes && worker.bias != nullptr) {
        co_await core.cb_reserve_back(*worker.bias, params.block_n);
        problem.bias(program.input(MinimalMatmul::Bias)).read(core, {0, 1}, block.columns);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*worker.bias, params.block_n);
      }
      if (!writes) continue;
      unwritten = block;
      if (!link.upstream || &block == &blocks.back()) co_await write(core, worker, *std::exchange(unwritten, {}), 1);
    }
    co_await core.noc_async_write_barrier();
  }

  // Every tile of the block goes through Dst on its own, the padding too.
  Kernel deliver(ComputeEngine& core, const Worker& worker) const {
    const int64_t tiles = params.block_m * params.block_n;
    co_await core.cb_reserve_back(*worker.out, tiles);
    co_await core.cb_wait_front(*worker.sums, tiles);
    if (worker.bias != nullptr) co_await core.cb_wait_front(*worker.bias, params.block_n);
    for (int64_t tile = 1; tile <= tiles; ++tile) {
      core.tile_regs_acquire();
      if (worker.bias != nullptr) {
        core.binary_tiles(sim::FpuOp::Add, *worker.sums, *worker.bias, 1, /*broadcast=*/true);
      } else {
        core.copy_tiles(*worker.sums, 1);
      }
      if (activation > Cycles()) core.sfpu_tiles(activation, 1);
      core.pack_tiles(*worker.out, 1);
      if (tile % params.block_n == 0) core.cb_push_back(*worker.out, params.block_n);
    }
    if (worker.bias != nullptr) core.cb_pop_front(*worker.bias, params.block_n);
    core.cb_pop_front(*worker.sums, tiles);
  }

  Kernel compute(ComputeEngine& core, const Worker& worker) const {
    const std::vector<Block> blocks = blocks_of(worker);
    const int64_t tiles = params.block_m * params.block_n;
    for (size_t index = 0; index < blocks.size(); ++index) {
      const Block& block = blocks[index];
      const int64_t height = std::min(params.subblock_h, block.rows.count);
      const int64_t width = std::min(params.subblock_w, block.columns.count);
      const int64_t subblocks = ceil_div(block.rows.count, height) * ceil_div(block.columns.count, width);
      co_await core.cb_reserve_back(*worker.sums, tiles);
      for (int64_t step = 0; step < k_blocks(); ++step) {
        co_await core.cb_wait_front(*worker.in0, in0_tiles());
        co_await core.cb_wait_front(*worker.in1, in1_tiles());
        for (int64_t subblock = 0; subblock < subblocks; ++subblock) {
          core.tile_regs_acquire();
          core.matmul_block(*worker.in0, *worker.in1, height, width, params.block_k);
          step == 0 ? core.pack_tiles(*worker.sums, height * width)
                    : core.pack_tiles_accumulating(*worker.sums, height * width);
        }
        const bool reused = step == k_blocks() - 1 && index + 1 < blocks.size() && blocks[index + 1].reuses_in0;
        if (!reused) core.cb_pop_front(*worker.in0, in0_tiles());
        core.cb_pop_front(*worker.in1, in1_tiles());
      }
      core.cb_push_back(*worker.sums, tiles);
      co_await deliver(core, worker);
    }
  }
};

// The chain follows its NoC: on NoC1 it runs 0, last, last - 1, ..., 1.
Link link_at(LogicalCore core, bool along_row, int length, Semaphore& ready, Semaphore& valid) {
  const auto order = [&](int index) { return along_row ? (length - index) % length : index; };
  const auto at = [&](int place) {
    return along_row ? LogicalCore{order(place), core.y} : LogicalCore{core.x, order(place)};
  };
  const int place = order(along_row ? core.x : core.y);
  Link link{.ready = &ready, .valid = &valid};
  if (place > 0) link.upstream = at(place - 1);
  if (place + 1 < length) link.downstream = at(place + 1);
  return link;
}

}  // namespace

void build(const MinimalMatmul& params, Program& program) {
  const MatmulProblem problem = MatmulProblem(program.op(), false, false).with_fused_batch();
  const GridSize grid = params.grid.value_or(program.grid());
  if (problem.b_batched) throw Error("minimal_matmul takes one matrix of weights, not a batch");
  if (std::min({params.block_m, params.block_k, params.block_n, params.subblock_h, params.subblock_w}) < 1 ||
      grid.x < 1 || grid.y < 1) {
    throw Error("minimal_matmul's blocks and grid must be at least 1 each way");
  }
  const auto& plan = program.keep(RelayMatmul{program, params, problem, activation_cost(params.activation, program)});
  // The smaller operand travels along rows, and its RISC also writes the output.
  const bool in0_along_rows = problem.m <= problem.n;
  const int64_t rows = ceil_div(problem.m, in0_along_rows ? grid.y : grid.x);
  const int64_t columns = ceil_div(problem.n, in0_along_rows ? grid.x : grid.y);
  const std::array semaphores = {&program.semaphore("row ready"), &program.semaphore("row valid"),
                                 &program.semaphore("column ready"), &program.semaphore("column valid")};
  const int64_t tiles = params.block_m * params.block_n;

  for (int i = 0; i < grid.cores(); ++i) {
    const LogicalCore core = nth_core(i, grid, CoreOrder::AlongRows);
    const Worker& worker = program.keep(Worker{
        .rows = {(in0_along_rows ? core.y : core.x) * rows, program.loop(rows, params.block_m)},
        .columns = {(in0_along_rows ? core.x : core.y) * columns,
                    program.loop(columns, params.block_n, Nesting::Inner)},
        .deferred_until = std::min(core.y * ceil_div(plan.k_blocks(), grid.y), plan.k_blocks() - 1),
        .in0 = &program.buffer(core, "in0", 2 * plan.in0_tiles(), program.input(MinimalMatmul::A).spec().dtype),
        .in1 = &program.buffer(core, "in1", 2 * plan.in1_tiles(), program.input(MinimalMatmul::B).spec().dtype),
        .bias = problem.has_bias
                    ? &program.buffer(core, "bias", params.block_n, program.input(MinimalMatmul::Bias).spec().dtype)
                    : nullptr,
        .sums = &program.buffer(core, "sums", tiles, program.intermediate_type()),
        .out = &program.buffer(core, "out", 2 * tiles, program.output().spec().dtype),
    });
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &RelayMatmul::feed, plan, worker,
                  link_at(core, true, grid.x, *semaphores[0], *semaphores[1]), in0_along_rows, true);
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &RelayMatmul::feed, plan, worker,
                  link_at(core, false, grid.y, *semaphores[2], *semaphores[3]), !in0_along_rows, false);
    program.compute(core, &RelayMatmul::compute, plan, worker);
  }
  program.set_l1_advice("Use smaller blocks.");
}

}  // namespace tensim::kernels
