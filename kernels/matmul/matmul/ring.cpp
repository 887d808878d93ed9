// The 1D matmul with gather_in0: each core passes the shards of in0 on round a ring, and multiplies each as it comes.

#include "kernels/matmul/matmul/variants.h"

namespace tensim::kernels {
namespace {

struct RingMatmul {
  Program& program;
  MatmulProblem problem;
  std::vector<LogicalCore> ring;
  Semaphore& arrived;
  bool prefetched;

  // The columns of the shard that a core has after so many steps. Those beyond K are empty.
  [[nodiscard]] Range depth_at(int64_t place, int64_t step, const BlockCompute& compute) const {
    return Range{(place + step) % std::ssize(ring) * compute.depth, compute.depth}.clipped(problem.k);
  }

  // There is room for every shard, so no core waits for the next one.
  Kernel pass_in0_on(DataMover& core, const BlockCompute& compute, int64_t place, CircularBuffer* shard) const {
    const LogicalCore next = ring[(place + std::ssize(ring) - 1) % std::ssize(ring)];
    const int64_t tiles = compute.height * compute.depth;
    for (int64_t step = 0; step < std::ssize(ring); ++step) {
      const bool has_data = depth_at(place, step, compute).count > 0;
      if (step > 0) co_await core.noc_semaphore_wait(arrived, 1);
      if (step == 0 && has_data) core.cb_push_back(*compute.in0, tiles);
      if (step + 1 < std::ssize(ring)) {
        if (has_data) core.noc_async_write(core.l1_of(next), compute.in0->page_size() * tiles);
        co_await core.noc_async_writes_flushed();
        core.noc_semaphore_inc(arrived, next);
      }
      if (step > 0 && has_data) core.cb_push_back(*compute.in0, tiles);
    }
    if (shard != nullptr) core.cb_pop_front(*shard, 1);
    co_await core.noc_async_write_barrier();
  }

  [[nodiscard]] bool reads_in1() const { return !prefetched && !program.input(Matmul::B).spec().in_l1_shards(); }

  void read_block(DataMover& core, Range depth, Range columns) const {
    TensorPages& in1 = program.input(Matmul::B);
    if (!in1.spec().sharded()) {
      problem.b(in1, 0).read(core, depth, columns);
      return;
    }
    const int64_t bank = columns.first / in1.shards().width() % std::ssize(program.board().dram.banks);
    for (int64_t row = 0; row < depth.count && columns.count > 0; ++row)
      core.noc_async_read(sim::NocAddress::in_dram(static_cast<int>(bank)), in1.page_size() * columns.count);
    in1.note(depth, columns);
  }

  Kernel feed_in1(DataMover& core, const BlockCompute& compute, int64_t place) const {
    const Range columns = Range{place * compute.width, compute.width}.clipped(problem.n);
    const int64_t tiles = compute.depth * compute.width;
    for (int64_t step = 0; step < std::ssize(ring); ++step) {
      const Range depth = depth_at(place, step, compute);
      if (depth.count <= 0) continue;
      co_await core.cb_reserve_back(*compute.in1, tiles);
      if (reads_in1()) {
        read_block(core, depth, columns);
        co_await core.noc_async_read_barrier();
      }
      core.cb_push_back(*compute.in1, tiles);
    }
  }
};

}  // namespace

void build_ring_matmul(const Matmul& params, const MatmulConfig& config, Program& program) {
  const MatmulProblem problem = matmul_problem(params, program.op()).with_fused_batch();
  TensorPages& in0 = program.input(Matmul::A);
  TensorPages& output = program.output();
  if (problem.batches > 1 || problem.has_bias || !in0.spec().in_l1_shards() || in0.shards().down() > 1 ||
      !output.spec().in_l1_shards()) {
    throw Error("gather_in0 needs in0 and the output width-sharded in L1, one matrix in1 and no bias");
  }
  MatmulConfig whole = config;
  whole.in0_block_w = 1;
  whole.out_block_h = whole.per_core_m = problem.m;
  whole.out_block_w = config.per_core_n;
  check_config(whole, problem, program);
  BlockCompute block = block_compute(whole, problem, params.activation, program);
  block.depth = in0.shards().width();
  block.k_blocks = in0.shards().across();

  const auto& plan = program.keep(RingMatmul{program, problem, in0.spec().memory.shard->cores(),
                                             program.semaphore("in0 arrived"), params.prefetched});
  const DataType weights = program.input(Matmul::B).spec().dtype;
  const int64_t in0_block = block.height * block.depth;
  const int64_t in1_block = block.depth * block.width;
  for (int64_t place = 0; place < std::ssize(plan.ring); ++place) {
    const LogicalCore core = plan.ring[place];
    BlockCompute& compute = program.keep(block);
    // The first block is the core's own shard.
    compute.in0 = &program.alias(core, "in0", block.k_blocks * in0_block, in0.spec().dtype);
    if (plan.ring.size() > 1)
      program.buffer(core, "gathered in0", (std::ssize(plan.ring) - 1) * in0_block, in0.spec().dtype);
    compute.in1 = plan.reads_in1() ? &program.buffer(core, "in1", 2 * in1_block, weights)
                                   : &program.alias(core, "in1", block.k_blocks * in1_block, weights);
    compute.out = output.shards().on(core) != nullptr
                      ? &program.output_shard(core, output, block.height * block.width)
                      : &program.buffer(core, "out", block.height * block.width, output.spec().dtype);
    add_partials(compute, program, core);
    CircularBuffer* shard = in0.shards().on(core) != nullptr ? &program.input_shard(core, in0, 1) : nullptr;
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &RingMatmul::pass_in0_on, plan, compute, place, shard);
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &RingMatmul::feed_in1, plan, compute, place);
    program.compute(core, &BlockCompute::run, compute, 1, true);
  }
}

}  // namespace tensim::kernels
