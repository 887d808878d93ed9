#include "kernels/core/multicast_group.h"

namespace tensim::kernels {

MulticastGroup::MulticastGroup(const sim::Board& board, Semaphores semaphores, std::vector<LogicalCore> members)
    : board_(&board), semaphores_(semaphores), members_(std::move(members)), box_(bounding_box(members_)) {}

Kernel MulticastGroup::send(DataMover& core, Bytes size, bool to_self) const {
  const bool is_member = has(core.core());
  const int64_t receivers = std::ssize(members_) - (is_member ? 1 : 0);
  const bool include_self = to_self && is_member;
  if (receivers == 0) {
    if (!include_self) co_return;
    core.noc_async_copy_local(1, size, board_->risc.write_issue);
    co_await core.noc_async_read_barrier();
    co_return;
  }
  co_await core.noc_semaphore_wait(*semaphores_.ready, receivers);
  core.noc_async_write_multicast(box_, size, /*linked=*/true, include_self);
  // The flag must not overtake the data, and a RISC cannot queue more than a packet.
  if (board_->noc.flag_can_overtake || size > board_->noc.max_packet) co_await core.noc_async_writes_flushed();
  core.noc_semaphore_set_multicast(*semaphores_.valid, box_, include_self);
  if (include_self) co_await core.noc_semaphore_wait(*semaphores_.valid, 1);
}

Kernel MulticastGroup::receive(DataMover& core, LogicalCore sender) const {
  core.noc_semaphore_inc(*semaphores_.ready, sender);
  co_await core.noc_semaphore_wait(*semaphores_.valid, 1);
}

}  // namespace tensim::kernels
