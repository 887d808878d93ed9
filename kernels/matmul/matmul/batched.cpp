// The matmuls in which cores share nothing: each reads its own operands.

#include "kernels/core/streams.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/matmul/variants.h"

namespace tensim::kernels {
namespace {

// Each core takes whole blocks of output, from any batch.
struct ReuseMatmul {
  Program& program;
  MatmulProblem problem;
  int64_t blocks_down;
  int64_t blocks_across;
  Cycles padding;

  struct Block {
    int64_t batch;
    Range rows;
    Range columns;
  };
  [[nodiscard]] Block block_at(const BlockCompute& compute, int64_t index) const {
    return {index / (blocks_down * blocks_across),
            {index / blocks_across % blocks_down * compute.height, compute.height},
            {index % blocks_across * compute.width, compute.width}};
  }

  Kernel read_in0(DataMover& core, const BlockCompute& compute, Range blocks) const {
    for (int64_t index = blocks.first; index < blocks.end(); ++index) {
      const Block block = block_at(compute, index);
      for (int64_t k = 0; k < problem.k; k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in0, compute.height * compute.depth);
        co_await read_in0_block(core, problem.a(program.input(Matmul::A), block.batch), block.rows, {k, compute.depth},
                                padding);
        core.cb_push_back(*compute.in0, compute.height * compute.depth);
      }
    }
  }

  Kernel read_in1_and_write(DataMover& core, const BlockCompute& compute, Range blocks) const {
    for (int64_t index = blocks.first; index < blocks.end(); ++index) {
      const Block block = block_at(compute, index);
      for (int64_t k = 0; k < problem.k && !program.input(Matmul::B).spec().in_l1_shards(); k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in1, compute.depth * compute.width);
        problem.b(program.input(Matmul::B), block.batch).read(core, {k, compute.depth}, block.columns);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*compute.in1, compute.depth * compute.width);
      }
      if (program.output().spec().in_l1_shards()) continue;
      co_await write_block(core, compute, problem.out(program.output(), block.batch), block.rows, block.columns);
    }
  }
};

// A core takes `together` blocks at a time.
std::vector<Share> share_blocks(Program& program, int64_t blocks, int64_t together, GridSize grid) {
  for (const TensorPages* tensor : {&program.input(Matmul::A), &program.input(Matmul::B), &program.output()}) {
    if (!tensor->spec().in_l1_shards()) continue;
    const std::vector<Shard>& shards = tensor->shards().all();
    const int64_t each = ceil_div(blocks, std::ssize(shards));
    std::vector<Share> shares;
    for (int64_t i = 0; i * each < blocks; ++i)
      shares.push_back({shards[i].core, Range{i * each, each}.clipped(blocks)});
    return shares;
  }
  std::vector<Share> shares = split_work(ceil_div(blocks, together), grid);
  for (auto& [core, units] : shares) units = Range{units.first * together, units.count * together}.clipped(blocks);
  return shares;
}

struct TileByTileMatmul {
  Program& program;
  MatmulProblem problem;
  Cycles padding;

  Kernel read(DataMover& core, const BlockCompute& compute, Range tiles) const {
    for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
      const int64_t batch = tile / (problem.m * problem.n);
      for (int64_t k = 0; k < problem.k; ++k) {
        co_await core.cb_reserve_back(*compute.in0, 1);
        problem.a(program.input(Matmul::A), batch).read(core, {tile / problem.n % problem.m, 1}, {k, 1});
        co_await core.noc_async_read_barrier();
        if (k == problem.k - 1) core.spend(padding);
        core.cb_push_back(*compute.in0, 1);
        co_await core.cb_reserve_back(*compute.in1, 1);
        problem.b(program.input(Matmul::B), batch).read(core, {k, 1}, {tile % problem.n, 1});
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*compute.in1, 1);
      }
    }
  }

  Kernel multiply(ComputeEngine& core, const BlockCompute& compute, int64_t tiles) const {
    for (int64_t tile = 0; tile < tiles; ++tile) {
      core.tile_regs_acquire();
      for (int64_t k = 0; k < problem.k; ++k) {
        co_await core.cb_wait_front(*compute.in0, 1);
        co_await core.cb_wait_front(*compute.in1, 1);
        core.matmul_block(*compute.in0, *compute.in1, 1, 1, 1);
        core.cb_pop_front(*compute.in0, 1);
        core.cb_pop_front(*compute.in1, 1);
      }
      if (compute.activation > Cycles()) core.sfpu_tiles(compute.activation, 1);
      co_await core.cb_reserve_back(*compute.out, 1);
      core.pack_tiles(*compute.out, 1);
      core.cb_push_back(*compute.out, 1);
    }
  }
};

void refuse_bias(const MatmulProblem& problem) {
  if (problem.has_bias) throw Error("only the multicast and DRAM-sharded matmuls take a bias");
}

}  // namespace

void build_reuse_matmul(const Matmul& params, const MatmulConfig& config, Program& program) {
  const MatmulProblem problem = matmul_problem(params, program.op());
  refuse_bias(problem);
  // A per_core_M beyond one matrix stands for several whole ones.
  BlockCompute block = block_compute(config, problem, params.activation, program);
  block.height = std::min(block.height, problem.m);
  block.subblock.height = largest_divisor(block.height, block.subblock.height);
  const auto& plan = program.keep(ReuseMatmul{program, problem, ceil_div(problem.m, block.height),
                                              ceil_div(problem.n, block.width), padding_cost(problem, program)});

  const int64_t each = plan.blocks_down * plan.blocks_across;
  const bool has_edge = problem.m % block.height != 0 || problem.n % block.width != 0;
  const std::vector<Share> shares =
      share_blocks(program, problem.batches * each, std::max<int64_t>(config.per_core_m / problem.m, 1), config.grid);
  for (const auto& [core, blocks] : program.loops(shares, has_edge ? each : 1)) {
    const auto operand = [&](TensorPages& tensor, const char* name, int64_t tiles) -> CircularBuffer& {
      return tensor.spec().in_l1_shards() ? program.input_shard(core, tensor, tiles * block.k_blocks * blocks.count)
                                          : program.buffer(core, name, 2 * tiles, tensor.spec().dtype);
    };
    BlockCompute& compute = program.keep(block);
    compute.in0 = &operand(program.input(Matmul::A), "in0", block.height * block.depth);
    if (problem.transpose_a) {
      compute.transposed_in0 = &program.buffer(core, "transposed in0", 2 * block.height * block.depth,
                                               program.input(Matmul::A).spec().dtype);
    }
    compute.in1 = &operand(program.input(Matmul::B), "in1", block.depth * block.width);
    TensorPages& output = program.output();
    const int64_t tiles = block.height * block.width;
    compute.out = output.spec().in_l1_shards() ? &program.output_shard(core, output, tiles * blocks.count)
                                               : &program.buffer(core, "out", tiles, output.spec().dtype);
    add_partials(compute, program, core);
    if (!program.input(Matmul::A).spec().in_l1_shards())
      program.reader(core, &ReuseMatmul::read_in0, plan, compute, blocks);
    program.writer(core, &ReuseMatmul::read_in1_and_write, plan, compute, blocks);
    program.compute(core, &BlockCompute::run, compute, blocks.count, true);
  }
}

void build_multi_core_matmul(const Matmul& params, Program& program) {
  const MatmulProblem problem = matmul_problem(params, program.op());
  refuse_bias(problem);
  const auto& plan = program.keep(TileByTileMatmul{program, problem, padding_cost(problem, program)});
  for (const auto& [core, tiles] : program.deal(problem.batches * problem.m * problem.n)) {
    const BlockCompute& compute = program.keep(BlockCompute{
        .activation = activation_cost(params.activation, program),
        .in0 = &program.buffer(core, "in0", 2, program.input(Matmul::A).spec().dtype),
        .in1 = &program.buffer(core, "in1", 2, program.input(Matmul::B).spec().dtype),
        .out = &program.buffer(core, "out", 2, program.output().spec().dtype),
    });
    program.reader(core, &TileByTileMatmul::read, plan, compute, tiles);
    program.compute(core, &TileByTileMatmul::multiply, plan, compute, tiles.count);
    program.writer(core, write_pages, Stream{program.output(), tiles, *compute.out});
  }
}

}  // namespace tensim::kernels
