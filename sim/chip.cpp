#include "sim/chip.h"

#include <limits>

#include "base/error.h"
#include "sim/fabric/fabric.h"
#include "sim/systemc/platform.h"

namespace tensim::sim {
namespace {

constexpr size_t kWaitsListed = 24;

bool unfinished(const Thread& thread) { return thread.started() && !thread.finished(); }

}  // namespace

Chip::Chip(const Board& board, Fabric* fabric)
    : board_(board),
      fabric_(fabric),
      engine_(fabric != nullptr ? fabric->engine() : std::make_shared<Engine>()),
      index_(static_cast<int>(engine_->nocs.size())),
      noc_(board, engine_->events, index_),
      cores_(board.grid.cores()) {
  engine_->nocs.push_back(&noc_);
}

Chip::Tensix& Chip::tensix(LogicalCore core) {
  if (!CoreRange{{0, 0}, {board_.grid.x - 1, board_.grid.y - 1}}.contains(core)) {
    throw Error("core ({},{}) is outside the {}x{} compute grid of {}", core.x, core.y, board_.grid.x, board_.grid.y,
                board_.name);
  }
  std::unique_ptr<Tensix>& slot = cores_[core.y * board_.grid.x + core.x];
  if (!slot) slot = std::make_unique<Tensix>(core, L1Map(board_));
  return *slot;
}

CircularBuffer& Chip::circular_buffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size) {
  tensix(core).l1.add_buffer(name, page_size * pages);
  return aliased_buffer(core, std::move(name), pages, page_size);
}

CircularBuffer& Chip::aliased_buffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size) {
  std::deque<CircularBuffer>& buffers = tensix(core).buffers;
  if (std::ssize(buffers) == board_.max_circular_buffers) {
    throw Error("core ({},{}) needs more than {} circular buffers", core.x, core.y, board_.max_circular_buffers);
  }
  return buffers.emplace_back(core, std::move(name), pages, page_size);
}

// "Go" is a multicast, so it reaches cores in order of their distance from the grid's corner.
Cycles Chip::go_time(LogicalCore core) const {
  const GridSize grid = board_.largest_grid;
  return board_.launch.skew * (static_cast<double>(core.x + core.y) / (grid.x + grid.y)) +
         ((core.x + core.y) % 2 == 0 ? late_start_ : Cycles());
}

DataMover& Chip::data_mover(LogicalCore core, Risc risc, NocId noc) {
  std::optional<DataMover>& mover = tensix(core).movers.at(static_cast<size_t>(risc));
  if (mover) throw Error("core ({},{}) is given two kernels for one RISC", core.x, core.y);
  mover.emplace(board_, noc_, engine_->ready, core, noc, go_time(core));
  mover->spend(risc == Risc::Brisc ? board_.launch.brisc_start : board_.launch.ncrisc_start);
  return *mover;
}

ComputeEngine& Chip::compute_engine(LogicalCore core, ComputeMode mode) {
  std::optional<ComputeEngine>& compute = tensix(core).compute;
  if (compute) throw Error("core ({},{}) is given two compute kernels", core.x, core.y);
  compute.emplace(board_, engine_->ready, mode, go_time(core));
  compute->spend(board_.launch.compute_start);
  return *compute;
}

EthernetRouter& Chip::add_router(bool in_ring) {
  const std::vector<NocCoord>& tiles = board_.ethernet.tiles;
  if (routers_.size() == tiles.size()) {
    throw Error("each router needs an Ethernet tile, and the file of {} describes {}", board_.name, tiles.size());
  }
  return routers_.emplace_back(board_, *engine_, index_, tiles[routers_.size()], in_ring);
}

std::vector<CircularBuffer*> Chip::buffers() {
  std::vector<CircularBuffer*> all;
  for (const auto& tensix : cores_) {
    if (!tensix) continue;
    for (CircularBuffer& buffer : tensix->buffers) all.push_back(&buffer);
  }
  return all;
}

std::optional<LogicalCore> Chip::fullest_core() const {
  const Tensix* fullest = nullptr;
  for (const auto& tensix : cores_) {
    if (tensix && (fullest == nullptr || tensix->l1.used() > fullest->l1.used())) fullest = tensix.get();
  }
  return fullest != nullptr ? std::optional(fullest->core) : std::nullopt;
}

RunStats Chip::run() {
  if (fabric_ != nullptr && fabric_->shape().links > 0) {
    simulate(*fabric_);
  } else {
    simulate(*this);
  }
  return result();
}

void Chip::attach(Tensix& tensix, CoreTimeline& core, Steps steps, std::deque<LaneRecorder>& recorders) {
  std::array<Clock*, kRiscCount> clocks{};
  for (size_t risc = 0; risc < tensix.movers.size(); ++risc) {
    if (tensix.movers[risc]) clocks[risc] = &tensix.movers[risc]->clock();
  }
  if (tensix.compute) std::ranges::copy(tensix.compute->clocks(), clocks.begin() + static_cast<int>(Risc::Unpack));
  for (size_t risc = 0; risc < clocks.size(); ++risc) {
    if (clocks[risc] != nullptr)
      clocks[risc]->record(recorders.emplace_back(LaneRecorder{&core.lanes[risc].emplace(), steps, core.detailed}));
  }
  core.buffers.resize(core.detailed ? tensix.buffers.size() : 0);
  for (size_t index = 0; index < core.buffers.size(); ++index) tensix.buffers[index].record(core.buffers[index]);
}

Timeline Chip::run_recorded(const TimelineRequest& request) {
  Timeline timeline{.steps = request.steps};
  const TrafficRecorder traffic{&timeline, request.transfers};
  noc_.record(traffic);
  std::deque<LaneRecorder> recorders;
  timeline.cores.reserve(cores_.size());  // The recorders point into it.
  for (const auto& tensix : cores_) {
    if (!tensix) continue;
    timeline.cores.push_back({.core = tensix->core,
                              .detailed = std::ranges::count(request.detailed_cores, tensix->core) > 0,
                              .l1 = tensix->l1.occupants()});
    attach(*tensix, timeline.cores.back(), request.steps, recorders);
  }

  const RunStats stats = run();
  timeline.duration = stats.duration;
  for (const CoreStats& ran : stats.cores) {
    CoreTimeline& core = *std::ranges::find(timeline.cores, ran.core, &CoreTimeline::core);
    for (BufferTimeline& buffer : core.buffers) changes_to_levels(buffer.levels);
    for (size_t risc = 0; risc < core.lanes.size(); ++risc) {
      if (!core.lanes[risc]) continue;
      Lane& lane = *core.lanes[risc];
      lane.start = ran.riscs[risc]->start;
      lane.end = ran.riscs[risc]->end;
      lane.running.add(lane.start, lane.end, request.steps);
      timeline.end = std::max(timeline.end, lane.end);
    }
  }
  return timeline;
}

void Chip::check_finished() const {
  std::vector<std::string> waits;
  for (const auto& tensix : cores_) {
    if (!tensix) continue;
    const auto note = [&](const Thread& thread, const char* name) {
      if (!unfinished(thread)) return;
      const std::string what = thread.awaited() != nullptr ? thread.awaited()->describe_wait() : "a NoC barrier";
      waits.push_back(fmt::format("\n  core ({},{}) {} waits for {}", tensix->core.x, tensix->core.y, name, what));
    };
    if (tensix->movers[1]) note(tensix->movers[1]->thread(), "NCRISC");
    if (tensix->compute) note(tensix->compute->thread(), "compute");
    if (tensix->movers[0]) note(tensix->movers[0]->thread(), "BRISC");
  }
  if (waits.empty()) return;
  std::string report;
  for (size_t i = 0; i < std::min(waits.size(), kWaitsListed); ++i) report += waits[i];
  if (waits.size() > kWaitsListed) report += fmt::format("\n  and {} more", waits.size() - kWaitsListed);
  throw Deadlock("deadlock:{}", report);
}

std::optional<Cycles> Chip::end() const {
  Cycles last;
  for (const auto& tensix : cores_) {
    if (!tensix) continue;
    for (const std::optional<DataMover>& mover : tensix->movers) {
      if (!mover) continue;
      if (unfinished(mover->thread())) return std::nullopt;
      last = std::max(last, mover->clock().split().end);
    }
    if (!tensix->compute) continue;
    if (unfinished(tensix->compute->thread())) return std::nullopt;
    for (const TimeSplit& split : tensix->compute->splits()) last = std::max(last, split.end);
  }
  return last + board_.launch.finish;
}

RunStats Chip::result() const {
  check_finished();
  RunStats stats;
  Cycles first_start{std::numeric_limits<double>::infinity()};
  Cycles last_end;
  for (const auto& tensix : cores_) {
    if (!tensix) continue;
    if (!(tensix->movers[0] || tensix->movers[1] || tensix->compute)) {
      if (!tensix->is_launched) continue;
      ++stats.idle_cores;
      const auto& launch = board_.launch;
      first_start = std::min(first_start, go_time(tensix->core));
      last_end =
          std::max(last_end, go_time(tensix->core) + std::max(launch.brisc_start, launch.ncrisc_start) + launch.finish);
      continue;
    }
    CoreStats& core = stats.cores.emplace_back(CoreStats{.core = tensix->core, .l1_used = tensix->l1.used()});
    for (size_t risc = 0; risc < tensix->movers.size(); ++risc) {
      if (tensix->movers[risc]) core.riscs[risc] = tensix->movers[risc]->clock().split();
    }
    if (tensix->compute) {
      std::ranges::copy(tensix->compute->splits(), core.riscs.begin() + static_cast<int>(Risc::Unpack));
      stats.tiles += tensix->compute->tiles();
    }
    for (std::optional<TimeSplit>& split : core.riscs) {
      if (!split) continue;
      split->busy += board_.launch.finish;
      split->end += board_.launch.finish;
      first_start = std::min(first_start, split->start);
      last_end = std::max(last_end, split->end);
    }
  }
  if (!stats.cores.empty()) stats.duration = last_end - first_start;
  noc_.add_totals(stats);
  return stats;
}

}  // namespace tensim::sim
