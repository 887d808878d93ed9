#include "analysis/noc_trace/replay.h"

#include <algorithm>
#include <set>

#include "kernels/core/costs.h"
#include "sim/chip.h"

namespace tensim::analysis {
namespace {

using Kind = NocCall::Kind;

// The traced chip may have been harvested differently, so every Tensix is made a worker. Its times include launching.
sim::Board unharvested(sim::Board board) {
  std::set<int> columns;
  std::set<int> rows;
  for (int node = 0; node < board.noc_size.cores(); ++node) {
    if (board.tiles[node].kind != sim::TileKind::Tensix) continue;
    board.tiles[node].use = sim::TileUse::Active;
    columns.insert(node % board.noc_size.x);
    rows.insert(node / board.noc_size.x);
  }
  board.worker_columns.assign(columns.begin(), columns.end());
  board.worker_rows.assign(rows.begin(), rows.end());
  board.grid = board.largest_grid = {static_cast<int>(columns.size()), static_cast<int>(rows.size())};
  board.launch = {};
  return board;
}

class Replayer {
 public:
  explicit Replayer(const sim::Board& board) : board_(board), record_(kernels::step_cost(board, "trace_record")) {}

  [[nodiscard]] LogicalCore first_core_from(NocCoord at) const {
    const auto index = [](const std::vector<int>& lines, int line) {
      return static_cast<int>(std::ranges::lower_bound(lines, line) - lines.begin());
    };
    return {index(board_.worker_columns, at.x), index(board_.worker_rows, at.y)};
  }

  // A barrier that ends later here than on the device holds back the calls after it.
  sim::Kernel run(sim::DataMover& core, const std::vector<NocCall>& calls) const {
    for (const NocCall& call : calls) {
      core.spend(std::max(call.time - core.clock().now(), Cycles()));
      if (call.kind == Kind::Other) continue;
      core.spend(record_);
      core.use_noc(call.noc);
      switch (call.kind) {
        case Kind::Read: core.noc_async_read(address_of(call), call.size); break;
        case Kind::Write: core.noc_async_write(address_of(call), call.size); break;
        case Kind::Multicast: multicast(core, call); break;
        case Kind::ReadBarrier: co_await core.noc_async_read_barrier(); break;
        case Kind::WriteBarrier: co_await core.noc_async_write_barrier(); break;
        default: co_await core.noc_async_writes_flushed();
      }
    }
    // A trace may end without a barrier.
    if (core.has_transfers_in_flight()) {
      co_await core.noc_async_read_barrier();
      co_await core.noc_async_write_barrier();
    }
  }

 private:
  // All of a DRAM group's endpoints reach its banks. One that software does not usually take stands for the first.
  [[nodiscard]] sim::NocAddress address_of(const NocCall& call) const {
    const NocCoord at = call.target.first;
    sim::NocAddress address = sim::NocAddress::in_l1(at);
    for (int bank = 0; bank < std::ssize(board_.dram.banks); ++bank) {
      const NocCoord usual = board_.dram.banks[bank].endpoint.at(static_cast<size_t>(call.noc));
      const bool same_group = board_.tile(usual).label == board_.tile(at).label;
      if (usual == at || (same_group && address.bank < 0)) address.bank = bank;
    }
    return address;
  }

  // A trace does not say whether packets were linked. Those of one call are taken to be.
  void multicast(sim::DataMover& core, const NocCall& call) const {
    const LogicalCore beyond = first_core_from({call.target.last.x + 1, call.target.last.y + 1});
    const CoreRange receivers{first_core_from(call.target.first), {beyond.x - 1, beyond.y - 1}};
    if (receivers.size().x < 1 || receivers.size().y < 1) return;
    const Bytes last_packet((call.size.count - 1) % board_.noc.max_packet.count + 1);
    core.noc_async_write_multicast(receivers, call.size - last_packet, /*linked=*/true);
    core.noc_async_write_multicast(receivers, last_packet, /*linked=*/false);
  }

  const sim::Board& board_;
  Cycles record_;  // From an event's timestamp to its call.
};

}  // namespace

TraceReplay replay_noc_trace(const std::filesystem::path& path, const sim::Board& board) {
  const NocTrace trace = read_noc_trace(path, board);
  const sim::Board whole = unharvested(board);
  const Replayer replayer(whole);
  TraceReplay replay{
      .file = path.filename(), .board = board.name, .measured = trace.measured, .left_out = trace.left_out};

  sim::Chip chip(whole);
  for (const auto& [processor, calls] : trace.calls) {
    sim::DataMover& core = chip.data_mover(replayer.first_core_from(processor.core), processor.risc, NocId::Noc0);
    core.thread().start(replayer.run(core, calls));
    for (const NocCall& call : calls) {
      replay.reads += call.kind == Kind::Read;
      replay.writes += call.kind == Kind::Write;
      replay.multicasts += call.kind == Kind::Multicast;
      replay.barriers += call.kind == Kind::ReadBarrier || call.kind == Kind::WriteBarrier || call.kind == Kind::Flush;
      if (call.kind != Kind::Other) replay.moved += call.size;
    }
  }
  const sim::RunStats stats = chip.run();
  replay.simulated = stats.duration;
  replay.cores = std::ssize(stats.cores);
  replay.busiest_link = stats.busiest_link / stats.duration;
  replay.busiest_bank = stats.busiest_bank / stats.duration;
  return replay;
}

}  // namespace tensim::analysis
