// Carries an all-to-all. A worker addresses its packets to a distant chip, and the routers pass them on.
#pragma once

#include "kernels/collectives/workers.h"

namespace tensim::kernels {

struct Courier {
  struct Delivery {
    int hops = 0;  // 0 for the worker's own chip.
    Range pages;
    PageOf source;
    TensorPages* to = nullptr;
    PageOf destination;
  };

  Worker worker;
  Bytes page;
  const sim::GlobalSemaphore* started;
  const sim::GlobalSemaphore* landed;
  std::vector<Delivery> deliveries;
  int expected = 0;  // Those that come to it.
  CircularBuffer* packets = nullptr;

  void start();
  Kernel read(DataMover& core) const;
  Kernel write(DataMover& core) const;
};

// One for each link and direction of every simulated chip.
std::vector<Courier*> make_couriers(Workload& workload, const ChipGroup& group, Bytes page);

}  // namespace tensim::kernels
