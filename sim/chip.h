// One chip running one program: set up its buffers and kernels, then run it to the end.
#pragma once

#include <deque>
#include <memory>

#include "base/error.h"
#include "sim/core/compute_engine.h"
#include "sim/core/data_mover.h"
#include "sim/engine.h"
#include "sim/fabric/ethernet_router.h"
#include "sim/memory/l1_map.h"

namespace tensim::sim {

struct Deadlock : Error {
  using Error::Error;
};

class Fabric;

class Chip {
 public:
  // The board must outlive the chip. The chips of a fabric run together.
  explicit Chip(const Board& board, Fabric* fabric = nullptr);
  Chip(const Chip&) = delete;
  Chip& operator=(const Chip&) = delete;

  [[nodiscard]] const Board& board() const { return board_; }
  Engine& engine() { return *engine_; }
  Noc& noc() { return noc_; }

  CircularBuffer& circular_buffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size);
  // A buffer over memory that is already accounted for, such as a tensor's shard.
  CircularBuffer& aliased_buffer(LogicalCore core, std::string name, int64_t pages, Bytes page_size);
  Semaphore& semaphore(std::string name) { return semaphores_.emplace_back(std::move(name), noc_.torus().nodes()); }
  L1Map& l1(LogicalCore core) { return tensix(core).l1; }
  [[nodiscard]] const L1Map& l1(LogicalCore core) const { return cores_.at(core.y * board_.grid.x + core.x)->l1; }

  // A processor can be asked for once. Give it its kernel with thread().start().
  DataMover& data_mover(LogicalCore core, Risc risc, NocId noc);
  ComputeEngine& compute_engine(LogicalCore core, ComputeMode mode);
  // With the dispatcher's queue full, some cores start well after the others. Profiles show by how much, but not which:
  // every other core is taken. Call it before any kernel is made.
  void start_late(Cycles delay) { late_start_ = delay; }
  // The core gets the program even if it is given no kernel here. Its kernels then find no work, and end at once.
  void launch_on(LogicalCore core) { tensix(core).is_launched = true; }
  // Starts a router on the next Ethernet channel. It is no part of the program, and need not end.
  EthernetRouter& add_router(bool in_ring = false);
  std::deque<EthernetRouter>& routers() { return routers_; }
  std::vector<CircularBuffer*> buffers();

  // The core that uses most L1.
  [[nodiscard]] std::optional<LogicalCore> fullest_core() const;

  // Runs it in a SystemC platform of its own. Throws a Deadlock that says who waits for what.
  RunStats run();
  // The same run, with what happened in it.
  Timeline run_recorded(const TimelineRequest& request);

  // When the last kernel ends. Unset while that is not yet known.
  [[nodiscard]] std::optional<Cycles> end() const;
  // Once a ChipModule has run it. Throws a Deadlock if a kernel has not ended.
  [[nodiscard]] RunStats result() const;

 private:
  struct Tensix {
    LogicalCore core;
    L1Map l1;
    std::deque<CircularBuffer> buffers;
    // After the buffers, so that kernels are destroyed before what they refer to.
    std::array<std::optional<DataMover>, 2> movers;
    std::optional<ComputeEngine> compute;
    bool is_launched = false;
  };

  Tensix& tensix(LogicalCore core);
  [[nodiscard]] Cycles go_time(LogicalCore core) const;
  void check_finished() const;
  static void attach(Tensix& tensix, CoreTimeline& core, Steps steps, std::deque<LaneRecorder>& recorders);

  const Board& board_;
  Fabric* fabric_;
  std::shared_ptr<Engine> engine_;
  int index_;  // Among the engine's chips.
  Cycles late_start_;
  Noc noc_;
  std::deque<EthernetRouter> routers_;
  std::deque<Semaphore> semaphores_;
  std::vector<std::unique_ptr<Tensix>> cores_;  // Row by row. Null where unused.
};

}  // namespace tensim::sim
