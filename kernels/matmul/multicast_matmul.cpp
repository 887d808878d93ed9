#include "kernels/matmul/multicast_matmul.h"

#include <algorithm>

#include "kernels/core/multicast_group.h"

namespace tensim::kernels {
namespace {

struct Worker {
  LogicalCore core;
  int64_t row = 0;  // Of per_core_m x per_core_n regions.
  int64_t column = 0;
  BlockCompute compute;
  CircularBuffer* in0_shard = nullptr;
};

class MulticastMatmul {
 public:
  MulticastMatmul(const MatmulConfig& config, const MatmulProblem& problem, Program& program)
      : program_(program),
        config_(config),
        problem_(problem),
        rows_(ceil_div(problem.m, config.per_core_m)),
        columns_(ceil_div(problem.n, config.per_core_n)),
        blocks_down_(config.per_core_m / config.out_block_h),
        blocks_across_(config.per_core_n / config.out_block_w),
        k_blocks_(problem.k / config.in0_block_w),
        in0_block_(config.out_block_h * config.in0_block_w),
        in1_block_(config.in0_block_w * config.out_block_w),
        padding_(padding_cost(problem, program)) {}

  void launch(BlockCompute compute) {
    add_loops(compute);
    place_workers(compute);
    group_workers();
    for (Worker& worker : workers_) {
      make_buffers(worker);
      // In 2D, the right half of the receivers writes on the other NoC, to spread the output over both.
      const bool swapped = config_.variant == MatmulVariant::Multicast2d && !a().spec().in_l1_shards() &&
                           columns_ > 2 && rows_ > 1 && worker.row > 0 && worker.column > columns_ / 2;
      program_.mover(worker.core, sim::Risc::Ncrisc, swapped ? NocId::Noc0 : NocId::Noc1, &MulticastMatmul::feed_in0,
                     *this, worker);
      program_.mover(worker.core, sim::Risc::Brisc, swapped ? NocId::Noc1 : NocId::Noc0,
                     &MulticastMatmul::feed_in1_and_write, *this, worker);
      program_.compute(worker.core, &BlockCompute::run, worker.compute, looped_blocks_, blocks_across_ == 1);
    }
    if (!a().spec().in_l1_shards()) return;
    if (config_.variant == MatmulVariant::MulticastIn0) {
      for (const LogicalCore core : a().spec().memory.shard->cores()) program_.launch_on(core);
    }
    // Cores that hold a shard of in0 send it, even if they have no output of their own.
    for (const Shard& shard : a().shards().all()) {
      if (std::ranges::count(workers_, shard.core, &Worker::core) > 0) continue;
      Worker& sender = senders_.emplace_back(Worker{shard.core, shard.rows.first / config_.per_core_m});
      sender.in0_shard = &program_.input_shard(shard.core, a(), 1);
      program_.mover(shard.core, sim::Risc::Ncrisc, NocId::Noc1, &MulticastMatmul::feed_in0, *this, sender);
    }
  }

 private:
  [[nodiscard]] TensorPages& a() const { return program_.input(MatmulOperand::A); }
  [[nodiscard]] TensorPages& b() const { return program_.input(MatmulOperand::B); }
  [[nodiscard]] TensorPages& output() const { return program_.output(); }
  [[nodiscard]] int64_t blocks() const { return problem_.batches * blocks_down_ * blocks_across_; }

  struct Block {
    int64_t batch;
    Range rows;
    Range columns;
  };
  [[nodiscard]] Block block_of(const Worker& worker, int64_t index) const {
    const int64_t down = index / blocks_across_ % blocks_down_;
    return {index / (blocks_across_ * blocks_down_),
            {worker.row * config_.per_core_m + down * config_.out_block_h, config_.out_block_h},
            {worker.column * config_.per_core_n + index % blocks_across_ * config_.out_block_w, config_.out_block_w}};
  }

  [[nodiscard]] LogicalCore core_of(int64_t row, int64_t column) const {
    const TensorSpec& in0 = a().spec();
    const LogicalCore origin = in0.in_l1_shards() ? in0.memory.shard->bounding_box().first : LogicalCore{};
    LogicalCore step{static_cast<int>(column), static_cast<int>(row)};
    if (config_.variant == MatmulVariant::MulticastIn1 && in0.in_l1_shards()) return shard_core(in0.memory, row, 0);
    if (config_.variant != MatmulVariant::Multicast2d) {
      step = nth_core(row * columns_ + column, config_.grid, CoreOrder::AlongRows);
    } else if (config_.transpose_mcast) {
      std::swap(step.x, step.y);
    }
    return {origin.x + step.x, origin.y + step.y};
  }

  // Blocks at the output's edge are smaller, and only the first batch reads an in0 that is reused. The shards of in0
  // take turns to send along K, so those turns are not alike.
  void add_loops(BlockCompute& compute) {
    const int64_t period = problem_.m % config_.per_core_m != 0 || in0_is_reused() ? blocks_down_ * blocks_across_
                           : problem_.n % config_.per_core_n != 0                  ? blocks_across_
                                                                                   : 1;
    looped_blocks_ = program_.loop(blocks(), period);
    // A short run still writes all of its output, so it saves little unless the reads are many more.
    const int64_t reads = problem_.k * (problem_.m * blocks_across_ + problem_.n * blocks_down_);
    if (!a().spec().in_l1_shards() && reads > 4 * problem_.m * problem_.n)
      compute.k_blocks = program_.loop(k_blocks_, 1, Nesting::Inner);
    first_k_block_ = k_blocks_ - compute.k_blocks;
  }

  void place_workers(const BlockCompute& compute) {
    if (rows_ * columns_ > program_.grid().cores()) {
      throw Error("per_core_M={} and per_core_N={} need {} cores, and the grid has {}", config_.per_core_m,
                  config_.per_core_n, rows_ * columns_, program_.grid().cores());
    }
    if (a().spec().in_l1_shards() && a().shards().height() != config_.per_core_m) {
      throw Error("per_core_M={} must be the height of in0's shards, {} tiles", config_.per_core_m,
                  a().shards().height());
    }
    for (int64_t i = 0; i < rows_ * columns_; ++i) {
      workers_.push_back({core_of(i / columns_, i % columns_), i / columns_, i % columns_, compute});
    }
  }

  void group_workers() {
    const auto group = [&](std::vector<MulticastGroup>& groups, const char* name, int64_t count, auto key) {
      const MulticastGroup::Semaphores semaphores = MulticastGroup::semaphores(program_, name);
      std::vector<std::vector<LogicalCore>> members(count);
      for (const Worker& worker : workers_) members[worker.*key].push_back(worker.core);
      for (std::vector<LogicalCore>& cores : members) groups.emplace_back(program_.board(), semaphores, cores);
    };
    group(in0_groups_, "in0", rows_, &Worker::row);
    group(in1_groups_, "in1", columns_, &Worker::column);
  }

  // A core that has all its rows of in0 to itself multiplies them where they lie.
  [[nodiscard]] bool in0_stays_in_shard() const {
    return a().spec().in_l1_shards() && columns_ == 1 && a().shards().across() == 1 && k_blocks_ == 1;
  }

  // One in0 for all batches of in1 is read once, and stays in its buffer.
  [[nodiscard]] bool in0_is_reused() const {
    return !problem_.a_batched && problem_.batches > 1 && columns_ == 1 && !a().spec().in_l1_shards() &&
           (config_.variant == MatmulVariant::MulticastIn1 && !problem_.legacy
                ? blocks_down_ == 1 || blocks_across_ == 1
                : k_blocks_ * blocks_down_ == 1);
  }

  // A core's own columns of in1 are in its L1 already.
  [[nodiscard]] bool in1_stays_in_shard(const Worker& worker) const {
    return rows_ == 1 && b().spec().in_l1_shards() && b().shards().down() == 1 &&
           b().shards().on(worker.core) != nullptr;
  }

  // In blocks. Where in0 is not multicast, a shard is rearranged, or a reused part is kept, as a whole.
  [[nodiscard]] int64_t in0_buffer_depth(int64_t usual) const {
    const bool whole = config_.variant == MatmulVariant::MulticastIn1 && (a().spec().in_l1_shards() || in0_is_reused());
    return whole ? k_blocks_ * blocks_down_ : usual;
  }

  void make_buffers(Worker& worker) {
    const LogicalCore core = worker.core;
    const int64_t depth = problem_.batches * k_blocks_ > 1 ? 2 : 1;
    BlockCompute& compute = worker.compute;
    compute.in0 = in0_stays_in_shard()
                      ? &program_.alias(core, "in0", in0_block_, a().spec().dtype)
                      : &program_.buffer(core, "in0", in0_buffer_depth(depth) * in0_block_, a().spec().dtype);
    if (problem_.transpose_a)
      compute.transposed_in0 = &program_.buffer(core, "transposed in0", depth * in0_block_, a().spec().dtype);
    if (a().spec().in_l1_shards()) worker.in0_shard = &program_.input_shard(core, a(), 1);
    compute.in1 = in1_stays_in_shard(worker) ? &program_.input_shard(core, b(), in1_block_ * k_blocks_ * blocks())
                                             : &program_.buffer(core, "in1", depth * in1_block_, b().spec().dtype);
    if (problem_.has_bias) {
      compute.bias =
          &program_.buffer(core, "bias", config_.out_block_w, program_.input(MatmulOperand::Bias).spec().dtype);
    }
    const int64_t block = config_.out_block_h * config_.out_block_w;
    compute.out = output().spec().in_l1_shards() ? &program_.output_shard(core, output(), block * blocks())
                                                 : &program_.buffer(core, "out", block, output().spec().dtype);
    add_partials(compute, program_, core);
  }

  Kernel feed_in0(DataMover& core, const Worker& worker) const {
    const MulticastGroup& group = in0_groups_.at(worker.row);
    const Bytes size = a().page_size() * in0_block_;
    CircularBuffer* const in0 = worker.compute.in0;
    for (int64_t index = 0; index < looped_blocks_; ++index) {
      const Block block = block_of(worker, index);
      for (int64_t k_block = first_k_block_; k_block < k_blocks_; ++k_block) {
        const Range depth{k_block * config_.in0_block_w, config_.in0_block_w};
        const LogicalCore sender = worker.in0_shard != nullptr
                                       ? a().shards().at(worker.row, depth.first / a().shards().width()).core
                                       : group.members().front();
        if (in0 != nullptr) co_await core.cb_reserve_back(*in0, in0_block_);
        if (block.batch > 0 && in0_is_reused()) {
          core.cb_push_back(*in0, in0_block_);
          continue;
        }
        if (sender != worker.core) {
          if (in0 != nullptr) co_await group.receive(core, sender);
        } else if (worker.in0_shard == nullptr) {
          co_await read_in0_block(core, problem_.a(a(), block.batch), block.rows, depth, padding_);
          co_await group.send(core, size);
        } else {
          if (k_block == k_blocks_ - 1 && !problem_.legacy) core.spend(padding_ * config_.out_block_h);
          if (!in0_stays_in_shard()) co_await send_from_shard(core, group, size);
        }
        if (in0 != nullptr) core.cb_push_back(*in0, in0_block_);
      }
    }
    if (worker.in0_shard != nullptr) core.cb_pop_front(*worker.in0_shard, 1);
  }

  // A block that is narrower than the shard is first gathered, a row of tiles at a time.
  Kernel send_from_shard(DataMover& core, const MulticastGroup& group, Bytes size) const {
    const bool gathers = a().shards().width() > config_.in0_block_w && config_.out_block_h > 1;
    if (gathers) {
      core.noc_async_copy_local(config_.out_block_h, a().page_size() * config_.in0_block_w,
                                program_.board().risc.read_issue);
      co_await core.noc_async_read_barrier();
    }
    co_await group.send(core, size, /*to_self=*/!gathers);
  }

  // Tiles of a DRAM shard follow each other in one bank, so their addresses take no working out.
  void read_tiles(DataMover& core, const TileMatrix& matrix, Range rows, Range columns) const {
    TensorPages& tensor = *matrix.tensor;
    if (!tensor.spec().sharded() || !tensor.spec().in_dram() || matrix.transposed) {
      matrix.read(core, rows, columns);
      return;
    }
    const Range stored{matrix.base / matrix.columns + rows.first, rows.count};
    const std::vector<Shard>& shards = tensor.shards().all();
    for (size_t index = 0; index < shards.size(); ++index) {
      const Range down = shards[index].rows.overlap(stored);
      const Range across = shards[index].columns.overlap(columns);
      if (down.count <= 0 || across.count <= 0) continue;
      const auto bank = sim::NocAddress::in_dram(static_cast<int>(index % program_.board().dram.banks.size()));
      for (int64_t tile = 0; tile < down.count * across.count; ++tile) core.noc_async_read(bank, tensor.page_size());
      tensor.note(down, across);
    }
  }

  Kernel share(DataMover& core, const MulticastGroup& group, CircularBuffer& buffer, TileMatrix matrix, Range rows,
               Range columns) const {
    const int64_t tiles = rows.count * columns.count;
    co_await core.cb_reserve_back(buffer, tiles);
    if (core.core() == group.members().front()) {
      read_tiles(core, matrix, rows, columns);
      co_await core.noc_async_read_barrier();
      co_await group.send(core, buffer.page_size() * tiles);
    } else {
      co_await group.receive(core, group.members().front());
    }
    core.cb_push_back(buffer, tiles);
  }

  // One RISC does both, so writing a block holds up the next block's in1.
  Kernel feed_in1_and_write(DataMover& core, const Worker& worker) const {
    const MulticastGroup& group = in1_groups_[worker.column];
    const BlockCompute& compute = worker.compute;
    for (int64_t index = 0; index < looped_blocks_; ++index) {
      const Block block = block_of(worker, index);
      for (int64_t k = first_k_block_ * config_.in0_block_w; k < problem_.k; k += config_.in0_block_w) {
        if (in1_stays_in_shard(worker)) continue;
        co_await share(core, group, *compute.in1, problem_.b(b(), block.batch), {k, config_.in0_block_w},
                       block.columns);
      }
      if (compute.bias != nullptr && (index == 0 || blocks_across_ > 1)) {
        co_await share(core, group, *compute.bias, problem_.bias(program_.input(MatmulOperand::Bias)), {0, 1},
                       block.columns);
      }
      if (output().spec().in_l1_shards()) continue;
      co_await write_block(core, compute, problem_.out(output(), block.batch), block.rows, block.columns,
                           skip_cost(program_));
    }
  }

  Program& program_;
  MatmulConfig config_;
  MatmulProblem problem_;
  int64_t rows_;
  int64_t columns_;
  int64_t blocks_down_;
  int64_t blocks_across_;
  int64_t k_blocks_;
  int64_t in0_block_;
  int64_t in1_block_;
  Cycles padding_;
  int64_t looped_blocks_ = 0;
  int64_t first_k_block_ = 0;  // The last may have padding, so the first ones are skipped.
  std::vector<Worker> workers_;
  std::deque<Worker> senders_;
  std::vector<MulticastGroup> in0_groups_;
  std::vector<MulticastGroup> in1_groups_;
};

}  // namespace

void build_multicast_matmul(const MatmulConfig& config, MatmulProblem problem,
                            const std::optional<Activation>& activation, Program& program) {
  if (config.fuse_batch) problem = problem.with_fused_batch();
  program.keep(MulticastMatmul(config, problem, program)).launch(block_compute(config, problem, activation, program));
}

}  // namespace tensim::kernels
