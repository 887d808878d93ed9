#include "sim/core/data_mover.h"

namespace tensim::sim {

void DataMover::noc_async_read(NocAddress from, Bytes size, int transaction) {
  const Bytes packet = board_.noc.max_packet;
  for (Bytes left = size; left > Bytes(); left = left - packet) {
    clock_.spend(costs_.read_issue);
    noc_.read({noc_id_, position_, clock_.now(), &reads_[transaction]}, from, std::min(left, packet));
  }
}

void DataMover::noc_async_write(NocAddress to, Bytes size, Parcel* parcel) {
  const Bytes packet = board_.noc.max_packet;
  for (Bytes left = size; left > Bytes(); left = left - packet) {
    noc_.write(issue_write(costs_.write_issue), to, std::min(left, packet), nullptr, left <= packet ? parcel : nullptr);
  }
}

void DataMover::noc_async_write_multicast(CoreRange receivers, Bytes size, bool linked, bool include_self) {
  MulticastTree& tree = tree_to(receivers, include_self);
  const Bytes packet = board_.noc.max_packet;
  for (Bytes left = size; left > Bytes(); left = left - packet) {
    noc_.multicast(issue_write(costs_.multicast_issue), tree, std::min(left, packet), linked);
  }
}

void DataMover::noc_async_copy_local(int64_t count, Bytes size, Cycles issue) {
  if (count == 0) return;
  const NocConfig& config = board_.noc;
  const Cycles each = std::max(noc_.duration(size), size / config.l1_read_rate);
  const Cycles first_issued = clock_.now() + issue;
  clock_.spend(issue * count);
  local_copies_end_ = std::max(std::max(local_copies_end_, first_issued) + each * count, clock_.now() + each);
  // One command can wait while another runs, and the RISC stalls on the third.
  clock_.wait_until(local_copies_end_ - each * 2, Clock::kNoc);
  reads_[0].time = std::max(reads_[0].time, local_copies_end_ + config.interface * 2 + config.l1_read_latency);
}

void DataMover::noc_semaphore_inc(Semaphore& semaphore, LogicalCore on) {
  clock_.spend(costs_.write_issue);
  noc_.write({noc_id_, position_, clock_.now()}, l1_of(on), kSemaphoreSize, &semaphore);
}

void DataMover::noc_semaphore_set_multicast(Semaphore& semaphore, CoreRange receivers, bool include_self) {
  noc_.multicast(issue_write(costs_.multicast_issue), tree_to(receivers, include_self), kSemaphoreSize, false,
                 &semaphore);
}

MulticastTree& DataMover::tree_to(CoreRange receivers, bool include_self) {
  const NocRectangle rectangle{board_.position(receivers.first), board_.position(receivers.last)};
  return noc_.tree(noc_id_, position_, rectangle, include_self);
}

}  // namespace tensim::sim
