// Gathers tensors by relay: a worker sends its chip's part to the next chip, and then each part that reaches it from
// behind, which it reads back from the gathered tensor.
#pragma once

#include "kernels/collectives/workers.h"

namespace tensim::kernels {

struct Relay {
  struct Cargo {
    TensorPages* part;
    TensorPages* whole;
    TensorPages* next_whole;  // On the next chip.
    Parts parts;
  };

  Relay(const Worker& worker, std::vector<Cargo> cargo, const sim::GlobalSemaphore& started,
        const sim::GlobalSemaphore& landed);

  // The parts that come to a chip from behind it.
  static int arrivals(int behind, bool ring) { return ring ? (behind + 1) / 2 : behind; }

  // Without `keeps_own`, the chip's own part is left out of its gathered tensor. `arrived` is raised on each of the
  // `waiting` cores once this worker's share of a part is there.
  void start(bool keeps_own, Semaphore* arrived = nullptr, CoreRange waiting = {});

 private:
  Kernel read(DataMover& core) const;
  Kernel read_part(DataMover& core, const Cargo& cargo, int hop) const;
  Kernel write(DataMover& core) const;
  Kernel write_part(DataMover& core, const Cargo& cargo, int hop) const;
  [[nodiscard]] Range portion(const Cargo& cargo, int hop) const;
  [[nodiscard]] int64_t block(const Cargo& cargo) const { return worker_.pages_in_packet(cargo.part->page_size()); }
  [[nodiscard]] int64_t pages_to_a_signal(const Cargo& cargo) const;

  Worker worker_;
  std::vector<Cargo> cargo_;
  const sim::GlobalSemaphore* started_;
  const sim::GlobalSemaphore* landed_;
  int receives_;
  int sends_;
  bool writes_own_ = false;
  CircularBuffer* packets_ = nullptr;
  Semaphore* arrived_ = nullptr;
  CoreRange waiting_;
};

}  // namespace tensim::kernels
