// A few cores find each expert's tokens, tilize them 32 at a time and multicast them to a ring of cores. Each of those
// streams its columns of the weights from its own bank, once for each such chunk, and the activations go round the
// ring.

#include <numeric>

#include "kernels/collectives/moe_compute/op.h"
#include "kernels/core/multicast_group.h"
#include "kernels/core/passes.h"

namespace tensim::kernels {
namespace {

// A block of weights, in tiles. It takes two reads, and two blocks are in flight.
constexpr int64_t kBlockWidth = 4;
constexpr int64_t kBlockDepth = 7;
constexpr int64_t kBlockTiles = kBlockWidth * kBlockDepth;
constexpr int64_t kBlocksInFlight = 2;

// Up the grid, which is the way that NoC 1 runs, so that the members' writes share few links.
std::vector<int> banks_in_ring_order(const sim::Board& board) {
  std::vector<int> banks(board.dram.banks.size());
  std::iota(banks.begin(), banks.end(), 0);
  std::ranges::sort(banks, std::greater(), [&](int bank) {
    const LogicalCore reader = board.dram.banks[bank].reader;
    return std::tuple(reader.y, reader.x, bank);
  });
  return banks;
}

class ExpertRing {
 public:
  ExpertRing(const DeviceExperts& params, Program& program)
      : params_(params),
        program_(program),
        tokens_(program.input().spec().rows()),
        hidden_(program.input().spec().width_tiles()),
        intermediate_(ceil_div(params.intermediate, kTileSide)),
        passed_(program.semaphore("passed")),
        banks_(banks_in_ring_order(program.board())) {
    for (const int bank : banks_) ring_.push_back(program.board().dram.banks[bank].reader);
    const DeviceOp& op = program.op();
    const int64_t experts = op.input(DeviceExperts::Down).dim(2);
    const int64_t picks = ceil_div(op.input(DeviceExperts::Indices).volume() * experts,
                                   std::max(op.input(DeviceExperts::Mapping).dim(-1), experts));
    for (int64_t expert = 0; expert < experts; ++expert) {
      for (int64_t left = std::min((picks + expert) / experts, tokens_); left > 0; left -= kTileSide)
        chunks_.push_back(std::min(left, kTileSide));
    }
  }

  void launch() {
    const GridSize grid = program_.grid();
    const size_t tilizers = std::min<int64_t>(params_.is_gpt ? 2 : 4, hidden_);
    for (int index = grid.cores() - 1; index >= 0 && tilizers_.size() < tilizers; --index) {
      const LogicalCore core = nth_core(index, grid, CoreOrder::AlongRows);
      if (std::ranges::count(ring_, core) > 0) continue;
      const std::string name = fmt::format("tokens {}", tilizers_.size());
      tilizers_.push_back({core, {program_.board(), MulticastGroup::semaphores(program_, name), ring_}});
    }
    if (tilizers_.empty()) throw Error("the grid has no core beside those that read the DRAM banks");
    for (size_t index = 0; index < tilizers_.size(); ++index) launch_tilizer(tilizers_[index], index);
    for (int place = 0; place < cores(); ++place) launch_member(place);
  }

 private:
  struct Tilizer {
    LogicalCore core;
    MulticastGroup receivers;
    int64_t width = 0;
    CircularBuffer* rows = nullptr;
    CircularBuffer* tiles = nullptr;
  };
  struct Member {
    int place;
    CircularBuffer& tokens;
    CircularBuffer& weights;
    CircularBuffer& activations;  // Its own.
    CircularBuffer& arrived;      // Those of any member, as they pass.
    CircularBuffer& out;
  };

  [[nodiscard]] int64_t cores() const { return std::ssize(ring_); }
  [[nodiscard]] int64_t share(int64_t tiles, int64_t place) const { return (tiles + place % cores()) / cores(); }
  // Of the gate, and so of the up projection. Where the widest share is even, all are padded to it.
  [[nodiscard]] int64_t stored_columns(int place) const {
    const int64_t widest = ceil_div(intermediate_, cores());
    return widest % 2 == 0 && widest >= kBlockWidth ? widest : share(intermediate_, place);
  }
  [[nodiscard]] int64_t rows_of(int64_t tiles) const { return tiles + (params_.has_bias ? 1 : 0); }
  // For one pass over the hidden dimension. A last column of gate and up has blocks of twice the depth.
  [[nodiscard]] int64_t blocks_for(int64_t columns) const {
    return ceil_div(rows_of(hidden_) * columns, 2 * kBlockDepth);
  }
  [[nodiscard]] int64_t down_passes() const { return ceil_div(ceil_div(hidden_, cores()), kBlockWidth); }
  [[nodiscard]] int64_t down_blocks() const { return ceil_div(rows_of(intermediate_), kBlockDepth); }

  // The two RISCs of each tilizer share the search of the indices.
  [[nodiscard]] Cycles search() const {
    const int64_t entries = program_.op().input(DeviceExperts::Indices).volume();
    return program_.step("element_compare") * ceil_div(entries, 2 * std::ssize(tilizers_));
  }

  Kernel read_tokens(DataMover& core, const Tilizer& tilizer) const {
    program_.input(DeviceExperts::Mapping).read(core, 0);
    co_await core.noc_async_read_barrier();
    core.spend(search());
    int64_t token = 0;
    for (const int64_t count : chunks_) {
      co_await core.cb_reserve_back(*tilizer.rows, tilizer.width);
      for (int64_t row = 0; row < count; ++row)
        program_.input().read(core, token++ % tokens_, element_size(DataType::BFloat16) * (tilizer.width * kTileSide));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*tilizer.rows, tilizer.width);
    }
  }

  Kernel send_tokens(DataMover& core, const Tilizer& tilizer) const {
    core.spend(search());
    for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
      co_await core.cb_wait_front(*tilizer.tiles, tilizer.width);
      co_await tilizer.receivers.send(core, tilizer.tiles->page_size() * tilizer.width);
      core.cb_pop_front(*tilizer.tiles, tilizer.width);
    }
  }

  Kernel read_weights(DataMover& core, const Member& member) const {
    const int64_t columns = stored_columns(member.place);
    const int64_t each = columns / 2 * blocks_for(2) + columns % 2 * blocks_for(1) + down_passes() * down_blocks();
    const int64_t blocks = each * std::ssize(chunks_);
    const auto transaction = [](int64_t block) { return static_cast<int>(1 + block % kBlocksInFlight); };
    core.spend(search());
    for (int64_t block = 0; block < blocks + kBlocksInFlight - 1; ++block) {
      if (block < blocks) co_await core.cb_reserve_back(member.weights, kBlockTiles * kBlocksInFlight);
      for (int half = 0; half < 2 && block < blocks; ++half) {
        core.noc_async_read(sim::NocAddress::in_dram(banks_[member.place]),
                            member.weights.page_size() * (kBlockTiles / 2), transaction(block));
      }
      if (block + 1 < kBlocksInFlight) continue;
      co_await core.noc_async_read_barrier(transaction(block + 1));
      core.cb_push_back(member.weights, kBlockTiles);
    }
  }

  Kernel multiply_gate_and_up(ComputeEngine& core, const Member& member, int64_t columns) const {
    const int64_t depth = 2 * kBlockDepth / columns;
    core.tile_regs_acquire();
    for (int64_t row = 0; row < rows_of(hidden_); row += depth) {
      co_await core.cb_wait_front(member.weights, kBlockTiles);
      core.matmul_block(member.tokens, member.weights, 1, 2 * columns, std::min(depth, rows_of(hidden_) - row));
      core.cb_pop_front(member.weights, kBlockTiles);
    }
    core.sfpu_tiles(program_.sfpu(params_.activation), columns);
    core.pack_tiles(member.activations, columns);
  }

  Kernel multiply_down(ComputeEngine& core, const Member& member) const {
    int64_t steps = 0;
    int64_t present = 0;
    core.tile_regs_acquire();
    for (int64_t row = 0; row < rows_of(intermediate_); row += kBlockDepth) {
      const int64_t depth = std::min(kBlockDepth, rows_of(intermediate_) - row);
      for (; present < row + depth && steps < cores(); ++steps) {
        co_await core.cb_wait_front(member.arrived, 1);
        core.cb_pop_front(member.arrived, 1);
        present += share(intermediate_, member.place + cores() - steps);
      }
      co_await core.cb_wait_front(member.weights, kBlockTiles);
      core.matmul_block(member.activations, member.weights, 1, kBlockWidth, depth);
      core.cb_pop_front(member.weights, kBlockTiles);
    }
    co_await core.cb_wait_front(member.arrived, cores() - steps);
    core.cb_pop_front(member.arrived, cores() - steps);
    core.pack_untilize_tiles(member.out, kBlockWidth);
  }

  Kernel compute(ComputeEngine& core, const Member& member) const {
    for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
      co_await core.cb_wait_front(member.tokens, hidden_);
      co_await core.cb_reserve_back(member.activations, 1);
      for (int64_t left = stored_columns(member.place); left > 0; left -= 2)
        co_await multiply_gate_and_up(core, member, std::min<int64_t>(left, 2));
      core.cb_pop_front(member.tokens, hidden_);
      core.cb_push_back(member.activations, 1);
      co_await core.cb_reserve_back(member.out, 1);
      for (int64_t pass = 0; pass < down_passes(); ++pass) co_await multiply_down(core, member);
      core.cb_push_back(member.out, 1);
    }
  }

  Kernel receive_tokens(DataMover& core, const Member& member) const {
    co_await core.cb_reserve_back(member.tokens, hidden_);
    for (const Tilizer& tilizer : tilizers_) co_await tilizer.receivers.receive(core, tilizer.core);
    core.cb_push_back(member.tokens, hidden_);
  }

  // They go round once for each pass of the down projection.
  Kernel pass_activations(DataMover& core, const Member& member) const {
    const LogicalCore next = ring_[(member.place + 1) % cores()];
    const Bytes size = member.activations.page_size() * ceil_div(intermediate_, cores());
    co_await core.cb_wait_front(member.activations, 1);
    for (int64_t step = 0; step < down_passes() * cores(); ++step) {
      co_await core.cb_reserve_back(member.arrived, 1);
      core.cb_push_back(member.arrived, 1);
      core.noc_async_write(core.l1_of(next), size);
      co_await core.noc_async_writes_flushed();
      core.noc_semaphore_inc(passed_, next);
      co_await core.noc_semaphore_wait(passed_, 1);
    }
    core.cb_pop_front(member.activations, 1);
  }

  Kernel exchange(DataMover& core, const Member& member) const {
    TensorPages& output = program_.output(program_.op().outputs.size() - 1);
    const Bytes part = element_size(DataType::BFloat16) * (share(hidden_, member.place) * kTileSide);
    int64_t row = 0;
    if (!chunks_.empty()) co_await receive_tokens(core, member);
    for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) {
      if (chunk + 1 < chunks_.size()) co_await receive_tokens(core, member);
      co_await pass_activations(core, member);
      co_await core.cb_wait_front(member.out, 1);
      // Each row of a sharded output stands for one on another core of the combine.
      for (int64_t left = chunks_[chunk]; left > 0 && part > Bytes(); --left, ++row)
        output.write(core, row * (params_.writes_rows ? 1 : 2 * kTileSide + 1) % output.spec().pages(), part);
      co_await core.noc_async_writes_flushed();
      core.cb_pop_front(member.out, 1);
    }
    co_await core.noc_async_write_barrier();
  }

  void launch_tilizer(Tilizer& tilizer, size_t index) {
    tilizer.width = (hidden_ + static_cast<int64_t>(index)) / std::ssize(tilizers_);
    tilizer.rows = &program_.buffer(tilizer.core, "rows", tilizer.width, DataType::BFloat16);
    tilizer.tiles = &program_.alias(tilizer.core, "tiles", 2 * tilizer.width, DataType::BFloat16);
    program_.reader(tilizer.core, &ExpertRing::read_tokens, *this, tilizer);
    program_.compute(
        tilizer.core, tilize_rows,
        LayoutPass{*tilizer.rows, *tilizer.tiles, std::ssize(chunks_), tilizer.width, program_.dst_tiles()});
    program_.writer(tilizer.core, &ExpertRing::send_tokens, *this, tilizer);
  }

  void launch_member(int place) {
    const LogicalCore core = ring_[place];
    const DataType format = program_.op().input(DeviceExperts::Down).dtype;
    const Member& member = program_.keep(Member{place, program_.alias(core, "tokens", 2 * hidden_, DataType::BFloat16),
                                                program_.buffer(core, "weights", 3 * kBlockTiles, format),
                                                program_.alias(core, "activations", 1, DataType::BFloat16),
                                                program_.alias(core, "arrived", cores(), DataType::BFloat16),
                                                program_.alias(core, "out", 1, DataType::BFloat16)});
    program_.other_buffers(core, round_up(intermediate_, cores()));
    program_.reader(core, &ExpertRing::read_weights, *this, member);
    program_.compute(core, &ExpertRing::compute, *this, member);
    program_.writer(core, &ExpertRing::exchange, *this, member);
  }

  const DeviceExperts& params_;
  Program& program_;
  int64_t tokens_;
  int64_t hidden_;  // In tiles.
  int64_t intermediate_;
  Semaphore& passed_;
  std::vector<int> banks_;
  std::vector<LogicalCore> ring_;  // Their readers.
  std::vector<Tilizer> tilizers_;
  std::vector<int64_t> chunks_;  // The tokens in each.
};

}  // namespace

void build(const DeviceExperts& params, Program& program) {
  if (params.intermediate < 1 || params.intermediate > program.op().input(DeviceExperts::Down).volume())
    throw Error("the weights are not those of an intermediate size of {}", params.intermediate);
  program.make<ExpertRing>(params, program).launch();
}

}  // namespace tensim::kernels
