// The cores that carry a collective. Each link and direction has its workers, and a mux if they are several.
#pragma once

#include "kernels/core/streams.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {

using sim::Direction;

// Maps a page of one chip's part of a tensor to its page in the whole.
class Parts {
 public:
  // Throws an Error unless the whole is `count` such parts, each of whole pages.
  Parts(const TensorSpec& part, const TensorSpec& whole, int dim, int count);

  [[nodiscard]] int64_t operator()(int part, int64_t page) const {
    return run_ == 0 ? page : (page / run_ * count_ + (part % count_ + count_) % count_) * run_ + page % run_;
  }

 private:
  int count_;
  int64_t run_ = 0;  // Pages that lie together. 0 where the parts share each row.
};

struct Worker {
  Program* program = nullptr;
  Program* next = nullptr;  // That of the chip which it sends to. Null at the end of a line.
  int position = 0;         // Of its chip,
  int next_position = 0;    // and of that one.
  Direction way = Direction::Forward;
  int behind = 0;  // Chips of a line on each side of it. In a ring, all the others.
  int ahead = 0;
  int index = 0;  // Among those of its direction, who are `count`.
  int count = 1;
  LogicalCore core;
  LogicalCore opposite_core;  // The worker of the same index and the other direction.
  bool in_ring = false;
  bool has_mux = false;
  sim::Connection* connection = nullptr;

  [[nodiscard]] Range share(int64_t pages) const;
  [[nodiscard]] int64_t pages_in_packet(Bytes page) const;

  // Waits until the chips that it will write to have started the op: the next one, or all.
  Kernel open(DataMover& mover, const sim::GlobalSemaphore& started, bool all) const;
  // Writes pages of `size` each into a tensor of the chip that is `hops` away, or of `every_chip` up to it.
  Kernel send(DataMover& mover, TensorPages& to, const PageOf& page_of, Range pages, Bytes size, int hops = 1,
              bool every_chip = false) const;
  // Once what it has sent has landed.
  Kernel signal(DataMover& mover, const sim::GlobalSemaphore& semaphore, int hops = 1) const;
  // Raises it on that core of each chip within so many hops.
  Kernel tell_all(DataMover& mover, const sim::GlobalSemaphore& semaphore, LogicalCore whom, int hops) const;
  Kernel close(DataMover& mover) const;

  [[nodiscard]] Semaphore& own(const sim::GlobalSemaphore& semaphore) const { return *semaphore.at(position); }
};

// Those of every simulated chip. `most` is for each link and direction. They take the grid's cores from its start, or
// with `apart` its last column.
std::vector<Worker> make_workers(Workload& workload, const ChipGroup& group, int most, bool apart = false);

// By which TTNN chooses the number of workers.
double bytes_on_a_link(const ChipGroup& group, const TensorSpec& whole);

// "line of 4"
std::string to_string(const ChipGroup& group);

}  // namespace tensim::kernels
