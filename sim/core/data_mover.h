// A data-movement RISC, with the calls that reader and writer kernels make. The names are TT-Metalium's.
#pragma once

#include <array>

#include "sim/core/circular_buffer.h"
#include "sim/noc/noc.h"

namespace tensim::sim {

class DataMover {
 public:
  DataMover(const Board& board, Noc& noc, Thread::ReadyList& ready, LogicalCore core, NocId noc_id, Cycles start)
      : DataMover(board, noc, ready, board.position(core), noc_id, start) {
    core_ = core;
  }
  // On a tile that is not a Tensix.
  DataMover(const Board& board, Noc& noc, Thread::ReadyList& ready, NocCoord tile, NocId noc_id, Cycles start)
      : board_(board), costs_(board.risc), noc_(noc), thread_(ready), clock_(start), position_(tile), noc_id_(noc_id) {}

  [[nodiscard]] LogicalCore core() const { return core_; }
  [[nodiscard]] NocCoord position() const { return position_; }
  [[nodiscard]] NocAddress l1_of(LogicalCore core) const { return NocAddress::in_l1(board_.position(core)); }
  // For the transfers that follow.
  void use_noc(NocId noc) { noc_id_ = noc; }

  // Software that runs between calls.
  void spend(Cycles time) { clock_.spend(time); }

  auto cb_reserve_back(CircularBuffer& buffer, int64_t pages) {
    return TokenQueue::Awaiter{buffer.free(), pages, thread_, clock_, Clock::kSpace, costs_.buffer_call};
  }
  auto cb_wait_front(CircularBuffer& buffer, int64_t pages) {
    return TokenQueue::Awaiter{buffer.filled(), pages, thread_, clock_, Clock::kInput, costs_.buffer_call};
  }
  void cb_push_back(CircularBuffer& buffer, int64_t pages) {
    clock_.spend(costs_.buffer_call);
    buffer.push(pages, clock_.now());
  }
  void cb_pop_front(CircularBuffer& buffer, int64_t pages) {
    clock_.spend(costs_.buffer_call);
    buffer.pop(pages, clock_.now());
  }

  // Reads with different transaction ids can be waited for apart.
  void noc_async_read(NocAddress from, Bytes size, int transaction = 0);
  void noc_async_write(NocAddress to, Bytes size, Parcel* parcel = nullptr);
  // A linked multicast keeps its path for the next one, which must follow.
  void noc_async_write_multicast(CoreRange receivers, Bytes size, bool linked, bool include_self = false);
  // `count` transfers within this core's L1, `issue` apart. They use no link, so they cost no events.
  void noc_async_copy_local(int64_t count, Bytes size, Cycles issue);

  struct Barrier {
    Completion& completion;
    DataMover& mover;

    [[nodiscard]] bool await_ready() const { return completion.pending == 0; }
    void await_suspend(std::coroutine_handle<> next) const {
      completion.waiter = &mover.thread_;
      mover.thread_.suspend(next, nullptr);
    }
    void await_resume() const {
      mover.clock_.wait_until(completion.time, Clock::kNoc);
      mover.clock_.spend(mover.costs_.barrier);
    }
  };
  // Also waits for local copies.
  Barrier noc_async_read_barrier(int transaction = 0) { return {reads_.at(transaction), *this}; }
  Barrier noc_async_write_barrier() { return {writes_, *this}; }
  Barrier noc_async_writes_flushed() { return {flushes_, *this}; }

  // For a long loop without a barrier, which would otherwise hold all its transfers in the host's memory at once.
  // It leaves more in flight than the NoC has room for, so the op takes no longer.
  struct Room {
    static constexpr int64_t kMostPending = 256;
    Completion& completion;
    DataMover& mover;

    [[nodiscard]] bool await_ready() const { return completion.pending < kMostPending; }
    void await_suspend(std::coroutine_handle<> next) const {
      Barrier{completion, mover}.await_suspend(next);
      completion.awaited = kMostPending / 2;
    }
    void await_resume() const {
      if (std::exchange(completion.awaited, 0) > 0) mover.clock_.wait_until(completion.time, Clock::kNoc);
    }
  };
  Room room_to_read() { return {reads_[0], *this}; }
  Room room_to_write() { return {writes_, *this}; }

  [[nodiscard]] bool has_transfers_in_flight() const {
    return reads_[0].pending + writes_.pending > 0 || std::max(reads_[0].time, writes_.time) > clock_.now();
  }

  void noc_semaphore_inc(Semaphore& semaphore, LogicalCore on);
  void noc_semaphore_set_multicast(Semaphore& semaphore, CoreRange receivers, bool include_self = false);
  // Waits for this core's word to reach `value`, and takes that much off it.
  auto noc_semaphore_wait(Semaphore& semaphore, int64_t value) {
    TokenQueue& word = semaphore.on(noc_.torus().node(position_));
    return TokenQueue::Awaiter{word, value, thread_, clock_, Clock::kNoc, costs_.semaphore_call, true};
  }

  // Credits are kept in registers, which cost nothing to poll. One that is returned is a single flit.
  auto take_credit(TokenQueue& credits, Clock::Cause cause = Clock::kSpace) {
    return TokenQueue::Awaiter{credits, 1, thread_, clock_, cause, Cycles(), true};
  }
  void return_credit(TokenQueue& credits, NocCoord owner) {
    credits.post(1, clock_.now() + noc_.latency(noc_.torus().hops(noc_id_, position_, owner)));
  }

  [[nodiscard]] Cycles now() const { return clock_.now(); }

  Thread& thread() { return thread_; }
  [[nodiscard]] const Thread& thread() const { return thread_; }
  Clock& clock() { return clock_; }
  [[nodiscard]] const Clock& clock() const { return clock_; }

 private:
  static constexpr int kTransactionIds = 16;
  static constexpr Bytes kSemaphoreSize{4};

  Issue issue_write(Cycles cost) {
    clock_.spend(cost);
    return {noc_id_, position_, clock_.now(), &writes_, &flushes_};
  }
  MulticastTree& tree_to(CoreRange receivers, bool include_self);

  const Board& board_;
  const RiscConfig& costs_;
  Noc& noc_;
  Thread thread_;
  Clock clock_;
  LogicalCore core_;
  NocCoord position_;
  NocId noc_id_;
  Completion writes_;
  Completion flushes_;
  std::array<Completion, kTransactionIds> reads_;
  Cycles local_copies_end_;
};

}  // namespace tensim::sim
