// The decode matmul: workers beside each DRAM bank stream that bank's columns of in1.

#include "kernels/core/multicast_group.h"
#include "kernels/core/program.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/matmul/variants.h"

namespace tensim::kernels {
namespace {

struct DramShardedMatmul {
  Program& program;
  MatmulProblem problem;
  BlockCompute block;
  MulticastGroup workers;
  int64_t per_bank;  // Workers, which part its columns between them.

  // A block that is wider than a shard is put together by the first of its cores.
  Kernel gather_shards(DataMover& core, Range depth) const {
    const TensorPages& in0 = program.input(Matmul::A);
    for (const Shard& shard : in0.shards().all()) {
      const int64_t tiles = shard.columns.overlap(depth).count * block.height;
      if (tiles > 0) core.noc_async_read(core.l1_of(shard.core), in0.page_size() * tiles);
    }
    co_await core.noc_async_read_barrier();
  }

  // The cores that hold in0 take turns to multicast its blocks.
  Kernel feed_in0(DataMover& core, CircularBuffer* in0, CircularBuffer* shard) const {
    const ShardGrid& shards = program.input(Matmul::A).shards();
    const int64_t tiles = block.height * block.depth;
    for (int64_t k = 0; k < problem.k; k += block.depth) {
      const LogicalCore sender = shards.at(0, k / shards.width()).core;
      if (in0 != nullptr) co_await core.cb_reserve_back(*in0, tiles);
      if (sender == core.core()) {
        const bool gathers = block.depth > shards.width();
        if (gathers) co_await gather_shards(core, {k, block.depth});
        co_await workers.send(core, program.input(Matmul::A).page_size() * tiles, /*to_self=*/!gathers);
      } else if (in0 != nullptr) {
        co_await workers.receive(core, sender);
      }
      if (in0 != nullptr) core.cb_push_back(*in0, tiles);
    }
    if (shard != nullptr) core.cb_pop_front(*shard, 1);
  }

  // A whole bank's block is contiguous. A part of its columns takes a read for each row.
  void read_block(DataMover& core, int worker, int64_t k_block) const {
    TensorPages& in1 = program.input(Matmul::B);
    const int64_t tiles = block.depth * worker_width();
    const int64_t per_read =
        per_bank > 1 ? worker_width() : largest_divisor(tiles, program.board().noc.max_packet / in1.page_size());
    const auto bank = sim::NocAddress::in_dram(static_cast<int>(worker / per_bank));
    for (int64_t done = 0; done < tiles; done += per_read)
      core.noc_async_read(bank, in1.page_size() * per_read, transaction(k_block));
    in1.note({k_block * block.depth, block.depth}, columns_of(worker));
  }

  // Two blocks are in flight, so the bank never waits for a barrier.
  Kernel feed_in1_and_write(DataMover& core, const BlockCompute& compute, int worker) const {
    const int64_t tiles = block.depth * block.width;
    for (int64_t k_block = 0; k_block <= block.k_blocks; ++k_block) {
      if (k_block < block.k_blocks) {
        co_await core.cb_reserve_back(*compute.in1, k_block == 0 ? tiles : 2 * tiles);
        read_block(core, worker, k_block);
      }
      if (k_block == 0) continue;
      co_await core.noc_async_read_barrier(transaction(k_block - 1));
      core.cb_push_back(*compute.in1, tiles);
    }
    if (compute.bias != nullptr) {
      problem.bias(program.input(Matmul::Bias)).read(core, {0, 1}, columns_of(worker));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*compute.bias, block.width);
    }
    co_await core.cb_wait_front(*compute.out, block.height * block.width);
    TensorPages& output = program.output();
    for (const Shard& shard : output.shards().all()) {
      const Range columns = shard.columns.overlap(columns_of(worker));
      for (int64_t row = 0; row < problem.m && columns.count > 0; ++row) {
        core.noc_async_write(core.l1_of(shard.core), output.page_size() * columns.count);
        output.note({row, 1}, columns);
      }
    }
    co_await core.noc_async_write_barrier();
  }

  [[nodiscard]] int64_t worker_width() const {
    return ceil_div(problem.n, std::ssize(program.board().dram.banks) * per_bank);
  }
  [[nodiscard]] Range columns_of(int worker) const {
    return Range{worker * worker_width(), worker_width()}.clipped(problem.n);
  }
  static int transaction(int64_t k_block) { return 1 + static_cast<int>(k_block % 3); }
};

// TTNN pads a worker's columns where that gives fewer, wider subblocks.
void choose_width(BlockCompute& block, int64_t columns, int64_t dst_tiles) {
  block.width = columns;
  block.subblock = choose_subblock(block.height, columns, dst_tiles, /*sharded_output=*/true);
  if (block.subblock.height > 1) return;
  for (int64_t width = block.subblock.width + 1; width <= dst_tiles; ++width) {
    if (ceil_div(columns, width) >= block.width / block.subblock.width) continue;
    block.subblock.width = width;
    block.width = round_up(columns, width);
  }
  block.padded_columns = block.width - columns;
}

// Each bank's own reader, and after it the nearest cores on NoC 0 that neither read another bank nor hold in0.
std::vector<LogicalCore> bank_workers(const sim::Board& board, int64_t per_bank, const std::vector<LogicalCore>& in0) {
  const auto hops = [&](LogicalCore from, LogicalCore to) {
    const auto [start, end] = std::pair(board.position(from), board.position(to));
    return (end.x - start.x + board.noc_size.x) % board.noc_size.x +
           (end.y - start.y + board.noc_size.y) % board.noc_size.y;
  };
  std::vector<LogicalCore> spare;
  for (int index = 0; index < board.grid.cores() && per_bank > 1; ++index) {
    const LogicalCore core = nth_core(index, board.grid, CoreOrder::AlongRows);
    if (std::ranges::count(board.dram.banks, core, &sim::DramBank::reader) == 0) spare.push_back(core);
  }
  std::vector<LogicalCore> workers;
  for (const sim::DramBank& bank : board.dram.banks) {
    workers.push_back(bank.reader);
    for (int64_t more = 1; more < per_bank; ++more) {
      const auto nearest = std::ranges::min_element(spare, {}, [&](LogicalCore core) {
        return std::pair(std::ranges::count(in0, core), hops(core, bank.reader));
      });
      workers.push_back(*nearest);
      spare.erase(nearest);
    }
  }
  return workers;
}

}  // namespace

void build_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program) {
  const MatmulProblem problem = matmul_problem(params, program.op()).with_fused_batch();
  TensorPages& in0 = program.input(Matmul::A);
  if (problem.batches > 1 || !in0.spec().in_l1_shards() || in0.shards().down() > 1 ||
      !program.input(Matmul::B).spec().in_dram() || !program.output().spec().in_l1_shards()) {
    throw Error("a DRAM-sharded matmul needs in0 and the output width-sharded in L1, and one matrix in1 in DRAM");
  }
  const int64_t banks = std::ssize(program.board().dram.banks);
  const int64_t per_bank = params.workers_per_bank;
  if (per_bank < 1 || program.grid().cores() / banks < per_bank)
    throw Error("a DRAM-sharded matmul needs a core for each bank's workers");

  const int64_t columns = ceil_div(problem.n, banks * per_bank);
  BlockCompute block = block_compute(config, problem, params.activation, program);
  block.height = problem.m;
  block.packer_accumulates = program.compute_config().packer_l1_acc && block.k_blocks > 1;
  choose_width(block, columns, program.dst_tiles());
  std::vector<LogicalCore> launched = in0.spec().memory.shard->cores();
  std::vector<LogicalCore> cores = bank_workers(program.board(), per_bank, launched);
  launched.insert(launched.end(), cores.begin(), cores.end());
  const CoreRange box = bounding_box(launched);
  for (const LogicalCore core : ShardSpec{{box}}.cores()) program.launch_on(core);
  cores.resize(ceil_div(problem.n, columns));
  const auto& plan = program.keep(
      DramShardedMatmul{program, problem, block,
                        MulticastGroup(program.board(), MulticastGroup::semaphores(program, "in0"), cores), per_bank});

  for (int worker = 0; worker < std::ssize(cores); ++worker) {
    const LogicalCore core = cores[worker];
    BlockCompute& compute = program.keep(block);
    compute.in0 = &program.buffer(core, "in0", 2 * block.height * block.depth, in0.spec().dtype);
    compute.in1 = &program.buffer(core, "in1", 3 * block.depth * block.width, program.input(Matmul::B).spec().dtype);
    if (problem.has_bias)
      compute.bias = &program.buffer(core, "bias", block.width, program.input(Matmul::Bias).spec().dtype);
    compute.out = &program.buffer(core, "out", block.height * block.width, program.output().spec().dtype);
    compute.add_partials(program, core);
    CircularBuffer* shard = in0.shards().on(core) != nullptr ? &program.input_shard(core, in0, 1) : nullptr;
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &DramShardedMatmul::feed_in0, plan, compute.in0, shard);
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &DramShardedMatmul::feed_in1_and_write, plan, compute, worker);
    program.compute(core, &BlockCompute::run, compute, 1, true);
  }
  for (const Shard& shard : in0.shards().all()) {
    if (plan.workers.has(shard.core)) continue;
    program.mover(shard.core, sim::Risc::Ncrisc, NocId::Noc1, &DramShardedMatmul::feed_in0, plan, nullptr,
                  &program.input_shard(shard.core, in0, 1));
  }
}

}  // namespace tensim::kernels
