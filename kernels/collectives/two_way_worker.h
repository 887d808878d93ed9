// A core that is connected to its link's routers of both directions, and addresses each packet to its chip.
#pragma once

#include "kernels/collectives/workers.h"

namespace tensim::kernels {

class TwoWayWorker {
 public:
  TwoWayWorker(Workload& workload, const Worker& backward, const Worker& forward);

  [[nodiscard]] Program& program() const { return *forward_.program; }
  [[nodiscard]] int position() const { return forward_.position; }
  [[nodiscard]] int chips() const {
    return forward_.in_ring ? forward_.ahead + 1 : forward_.ahead + backward_.ahead + 1;
  }
  [[nodiscard]] LogicalCore core() const { return forward_.core; }
  void move_to(LogicalCore core) { forward_.core = backward_.core = core; }
  // Each link has an equal run, and the last what is left.
  [[nodiscard]] Range share(int64_t tokens) const;
  [[nodiscard]] Semaphore& own(const sim::GlobalSemaphore& semaphore) const { return forward_.own(semaphore); }

  // Opening the connections takes as long as closing them.
  void connect(DataMover& mover) const;
  Kernel close(DataMover& mover) const;
  // Tells each other chip that this one has started the op.
  Kernel greet(DataMover& mover, const sim::GlobalSemaphore& started);

  // Writes a page of the first output on one chip, which may be its own.
  Kernel write(DataMover& mover, int chip, int64_t page);
  // The same on several, with one packet each way.
  Kernel write_on_all(DataMover& mover, std::span<const int> chips, int64_t page);
  // Writes into the L1 of the same core of another chip, and then raises the semaphore there.
  Kernel send(DataMover& mover, int chip, Bytes size, const sim::GlobalSemaphore& landed);
  // The same on every other chip, into the L1 of `to`.
  Kernel broadcast(DataMover& mover, LogicalCore to, Bytes size, const sim::GlobalSemaphore* landed) const;
  // Waits until what all the other chips have sent is here.
  Kernel finish(DataMover& mover, const sim::GlobalSemaphore& landed) const;

 private:
  struct Route {
    const Worker* way;
    int hops;
  };
  // The two ways take turns to reach the opposite chip of a ring.
  Route route_to(int chip);
  Kernel send_to_l1(DataMover& mover, Route route, bool every_chip, LogicalCore to, Bytes size,
                    const sim::GlobalSemaphore* landed) const;

  Workload* workload_;
  Worker backward_;
  Worker forward_;
  bool went_forward_ = false;
};

// One for each link of every chip, on the grid's first cores. To address one chip, the workload must simulate
// them all.
std::vector<TwoWayWorker*> make_two_way_workers(Workload& workload, const ChipGroup& group);

}  // namespace tensim::kernels
