// The matmul whose batches of in1 are dealt out to DRAM banks. A worker beside each bank makes that bank's products.

#include "kernels/matmul/matmul/variants.h"

namespace tensim::kernels {
namespace {

struct BatchedDramShardedMatmul {
  Program& program;
  MatmulProblem problem;

  // The core that holds a batch, of a tensor that is sharded by height.
  [[nodiscard]] LogicalCore holder(const TensorPages& tensor, int64_t batch) const {
    return tensor.shards().at(batch * problem.m / tensor.shards().height(), 0).core;
  }

  Kernel read_in0(DataMover& core, const BlockCompute& compute, Range batches) const {
    TensorPages& in0 = program.input(Matmul::A);
    const int64_t tiles = compute.height * compute.depth;
    for (int64_t batch = batches.first; batch < batches.end(); ++batch) {
      for (int64_t k = 0; k < problem.k; k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in0, tiles);
        core.noc_async_read(core.l1_of(holder(in0, batch)), in0.page_size() * tiles);
        in0.note({batch * problem.m, problem.m}, {k, compute.depth});
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*compute.in0, tiles);
      }
    }
  }

  // One block is in flight, and writing a product holds up the next one's in1.
  Kernel read_in1_and_write(DataMover& core, const BlockCompute& compute, Range batches, int bank) const {
    TensorPages& in1 = program.input(Matmul::B);
    TensorPages& output = program.output();
    const int64_t tiles = compute.depth * compute.width;
    if (compute.bias != nullptr) {
      problem.bias(program.input(Matmul::Bias)).read(core, {0, 1}, {0, problem.n});
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*compute.bias, compute.width);
    }
    for (int64_t batch = batches.first; batch < batches.end(); ++batch) {
      for (int64_t k = 0; k < problem.k; k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in1, tiles);
        core.noc_async_read(sim::NocAddress::in_dram(bank), in1.page_size() * tiles);
        in1.note({batch * problem.k + k, compute.depth}, {0, problem.n});
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*compute.in1, tiles);
      }
      co_await core.cb_wait_front(*compute.out, problem.m * problem.n);
      core.noc_async_write(core.l1_of(holder(output, batch)), output.page_size() * (problem.m * problem.n));
      output.note({batch * problem.m, problem.m}, {0, problem.n});
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*compute.out, problem.m * problem.n);
    }
  }
};

}  // namespace

void build_batched_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program) {
  const MatmulProblem problem = matmul_problem(params, program.op());
  const TensorSpec& a = program.input(Matmul::A).spec();
  const TensorSpec& b = program.input(Matmul::B).spec();
  const TensorSpec& output = program.output().spec();
  if (!problem.a_batched || !a.in_l1_shards() || !b.in_dram() || !output.in_l1_shards() ||
      output.tiles() != problem.batches * problem.m * problem.n) {
    throw Error("a batched DRAM-sharded matmul needs batches of in0 and the output sharded in L1, and in1 in DRAM");
  }
  const std::vector<sim::DramBank>& banks = program.board().dram.banks;
  if (program.grid().cores() < std::ssize(banks)) throw Error("a DRAM-sharded matmul needs a core for each bank");

  BlockCompute block = block_compute(config, problem, params.activation, program);
  block.height = problem.m;
  block.width = problem.n;
  block.subblock = choose_subblock(block.height, block.width, program.dst_tiles());
  const auto& plan = program.keep(BatchedDramShardedMatmul{program, problem});
  const int64_t each = ceil_div(problem.batches, std::ssize(banks));
  for (int bank = 0; bank * each < problem.batches; ++bank) {
    const LogicalCore core = banks[bank].reader;
    const Range batches = Range{bank * each, each}.clipped(problem.batches);
    BlockCompute& compute = program.keep(block);
    compute.in0 = &program.buffer(core, "in0", 2 * block.height * block.depth, a.dtype);
    compute.in1 = &program.buffer(core, "in1", 3 * block.depth * block.width, b.dtype);
    if (problem.has_bias)
      compute.bias = &program.buffer(core, "bias", block.width, program.input(Matmul::Bias).spec().dtype);
    compute.out = &program.buffer(core, "out", block.height * block.width, output.dtype);
    add_partials(compute, program, core);
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &BatchedDramShardedMatmul::read_in0, plan, compute, batches);
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &BatchedDramShardedMatmul::read_in1_and_write, plan, compute,
                  batches, bank);
    program.compute(core, &BlockCompute::run, compute, batches.count, true);
  }
}

}  // namespace tensim::kernels
