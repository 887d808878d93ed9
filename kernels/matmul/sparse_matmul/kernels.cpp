// The sparse matmul: one core multicasts in0, and each reads its own columns of in1. Both look through the mask.

#include "kernels/core/multicast_group.h"
#include "kernels/core/work_split.h"
#include "kernels/matmul/program_parts.h"
#include "kernels/matmul/sparse_matmul/op.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kComputeThreads = 3;

class SparseProducts {
 public:
  SparseProducts(const SparseMatmul& params, const MatmulConfig& config, const MatmulProblem& problem, Program& program)
      : program_(program),
        params_(params),
        config_(config),
        problem_(problem),
        is_listed_(program.op().has(SparseMatmul::Indices)),
        groups_(choices().spec().dim(-1)),
        entries_(sparse_entries(program.op())),
        products_(timed_products(params, program.op())),
        blocks_across_(config.per_core_n / config.out_block_w),
        blocks_each_(config.per_core_m / config.out_block_h * blocks_across_),
        look_(program.step("element_compare")),
        tell_compute_(program.step("l1_store") * kComputeThreads),
        padding_(padding_cost(problem, program)),
        semaphores_(MulticastGroup::semaphores(program, "in0")),
        group_(program.board(), semaphores_, working_cores()),
        box_(bounding_box(group_.members())) {}

  void launch() {
    BlockCompute shared = block_compute(config_, problem_, std::nullopt, program_);
    blocks_ = program_.loop(products_ * blocks_each_, blocks_each_);
    shared.k_blocks = program_.loop(shared.k_blocks, 1, Nesting::Inner);
    for (const LogicalCore core : group_.members()) {
      const int64_t first_column =
          std::ssize(computes_) % ceil_div(problem_.n, config_.per_core_n) * config_.per_core_n;
      BlockCompute& compute = computes_.emplace_back(shared);
      make_buffers(core, compute);
      // In the dense matmul, the two RISCs are the other way round.
      program_.mover(core, sim::Risc::Brisc, NocId::Noc1, &SparseProducts::feed_in0, *this, compute);
      program_.mover(core, sim::Risc::Ncrisc, NocId::Noc0, &SparseProducts::feed_in1_and_write, *this, compute,
                     first_column);
      program_.compute(core, &BlockCompute::run, compute, blocks_, false);
    }
  }

 private:
  [[nodiscard]] TensorPages& a() const { return program_.input(SparseMatmul::A); }
  [[nodiscard]] TensorPages& b() const { return program_.input(SparseMatmul::B); }
  // The mask, or the indices that take its place.
  [[nodiscard]] TensorPages& choices() const {
    return program_.input(is_listed_ ? SparseMatmul::Indices : SparseMatmul::Sparsity);
  }
  // The last block of K may have padding, so the first ones are skipped.
  [[nodiscard]] int64_t first_k(const BlockCompute& compute) const {
    return problem_.k - compute.k_blocks * compute.depth;
  }

  [[nodiscard]] std::vector<LogicalCore> working_cores() const {
    std::vector<LogicalCore> cores;
    const int64_t count = ceil_div(problem_.m, config_.per_core_m) * ceil_div(problem_.n, config_.per_core_n);
    if (count > config_.grid.cores() || std::min<int64_t>(count, config_.grid.x) > program_.grid().x ||
        ceil_div(count, config_.grid.x) > program_.grid().y)
      throw Error("the program config needs {} cores, in rows of {}", count, config_.grid.x);
    cores.reserve(count);
    for (int64_t i = 0; i < count; ++i) cores.push_back(nth_core(i, config_.grid, CoreOrder::AlongRows));
    return cores;
  }

  // One of a core's blocks of output. Timing has no values, so the products are spread evenly over the mask.
  struct Block {
    int64_t entry;
    Range scanned;  // The entries since the block before, with its own if it is a product's first.
    Range rows;
    Range columns;  // From the core's first.
  };
  [[nodiscard]] Block block_at(int64_t index) const {
    const int64_t product = index / blocks_each_;
    const int64_t within = index % blocks_each_;
    const int64_t end = (product + 1) * entries_ / products_;
    const int64_t first = within == 0 ? product * entries_ / products_ : end;
    return {end - 1,
            {first, end - first},
            {within / blocks_across_ * config_.out_block_h, config_.out_block_h},
            {within % blocks_across_ * config_.out_block_w, config_.out_block_w}};
  }

  void make_buffers(LogicalCore core, BlockCompute& compute) {
    const int64_t depth = (entries_ * compute.k_blocks > 1 ? 2 : 1) * compute.depth;
    compute.in0 = &program_.buffer(core, "in0", compute.height * depth, a().spec().dtype);
    compute.in1 = &program_.buffer(core, "in1", depth * compute.width, b().spec().dtype);
    compute.out = &program_.buffer(core, "out", compute.height * compute.width, program_.output().spec().dtype);
    add_partials(compute, program_, core);
    // A row for each RISC that reads the mask.
    program_.buffer(core, "sparsity", core == group_.members().front() ? 2 : 1, choices().page_size());
  }

  Kernel look_at(DataMover& core, int64_t entry) const {
    if (entry % groups_ == 0) {
      choices().read(core, is_listed_ ? 0 : entry / groups_);
      co_await core.noc_async_read_barrier();
    }
    core.spend(look_);
  }

  // Without nnz, each entry costs a round trip to all cores, whether it is zero or not.
  Kernel announce_entry(DataMover& core) const {
    const int64_t receivers = std::ssize(group_.members()) - 1;
    if (receivers == 0) co_return;
    co_await core.noc_semaphore_wait(*semaphores_.ready, receivers);
    core.noc_semaphore_set_multicast(*semaphores_.valid, box_);
    co_await core.noc_async_writes_flushed();
  }

  Kernel feed_in0(DataMover& core, const BlockCompute& compute) const {
    const LogicalCore sender = group_.members().front();
    const bool sends = core.core() == sender;
    const int64_t tiles = compute.height * compute.depth;
    for (int64_t index = 0; index < blocks_; ++index) {
      const Block block = block_at(index);
      for (int64_t entry = block.scanned.first; !is_listed_ && entry < block.scanned.end(); ++entry) {
        if (sends) {
          co_await look_at(core, entry);
          if (!params_.nnz) co_await announce_entry(core);
        } else if (!params_.nnz) {
          co_await group_.receive(core, sender);
        }
        if (!params_.nnz) core.spend(tell_compute_);
      }
      const TileMatrix matrix = problem_.a(a(), params_.a_is_sparse ? block.entry : block.entry / groups_);
      for (int64_t k = first_k(compute); k < problem_.k; k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in0, tiles);
        if (sends) {
          co_await read_in0_block(core, matrix, block.rows, {k, compute.depth}, padding_);
          co_await group_.send(core, a().page_size() * tiles);
        } else {
          co_await group_.receive(core, sender);
        }
        core.cb_push_back(*compute.in0, tiles);
      }
    }
  }

  // One RISC does both, so writing a block holds up the next block's in1.
  Kernel feed_in1_and_write(DataMover& core, const BlockCompute& compute, int64_t first_column) const {
    const int64_t tiles = compute.depth * compute.width;
    for (int64_t index = 0; index < blocks_; ++index) {
      const Block block = block_at(index);
      for (int64_t entry = block.scanned.first; entry < block.scanned.end(); ++entry) co_await look_at(core, entry);
      const Range columns{first_column + block.columns.first, block.columns.count};
      const TileMatrix matrix = problem_.b(b(), block.entry % groups_);
      for (int64_t k = first_k(compute); k < problem_.k; k += compute.depth) {
        co_await core.cb_reserve_back(*compute.in1, tiles);
        matrix.read(core, {k, compute.depth}, columns);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*compute.in1, tiles);
      }
      co_await write_block(core, compute, problem_.out(program_.output(), block.entry), block.rows, columns,
                           skip_cost(program_));
    }
  }

  Program& program_;
  SparseMatmul params_;
  MatmulConfig config_;
  MatmulProblem problem_;
  bool is_listed_;
  int64_t groups_;
  int64_t entries_;
  int64_t products_;
  int64_t blocks_across_;
  int64_t blocks_each_;  // Of a product, on one core.
  int64_t blocks_ = 0;
  Cycles look_;
  Cycles tell_compute_;  // A store to the mailbox of each compute thread.
  Cycles padding_;
  MulticastGroup::Semaphores semaphores_;
  MulticastGroup group_;
  CoreRange box_;
  std::deque<BlockCompute> computes_;
};

// The sizes of one product. The kernels say which matrix of each operand it takes.
MatmulProblem one_product(const TensorSpec& a, const TensorSpec& b) {
  MatmulProblem problem({{a.padded_height(), a.dim(-1)}, a.dtype, a.layout}, b, false, false);
  problem.a_batched = problem.b_batched = true;
  return problem;
}

}  // namespace

void build(const SparseMatmul& params, Program& program) {
  const DeviceOp& op = program.op();
  const TensorSpec& a = op.input(SparseMatmul::A);
  const TensorSpec& b = op.input(SparseMatmul::B);
  const Shape shape = sparse_product_shape(params, op.inputs);
  if (program.output().spec().volume() != volume(shape)) expect_shape("the result", op.outputs[0].shape, shape);
  const MatmulProblem problem = one_product(a, b);
  const MatmulConfig config = params.config ? *params.config : sparse_matmul_config(params, op, program.board());
  check_config(config, problem, program);
  program.make<SparseProducts>(params, config, problem, program).launch();
  program.set_l1_advice(l1_advice(config, program));
}

}  // namespace tensim::kernels
