#include "kernels/custom/player.h"

namespace tensim::kernels {
namespace {

using enum CallKind;

// Ends the probing of a thread that might loop for ever.
struct ProbedEnough : std::exception {};

std::string pages_text(int64_t count) { return fmt::format("{} page{}", count, count == 1 ? "" : "s"); }

void settle(std::vector<CheckedBuffer::Side*>& sides) {
  for (CheckedBuffer::Side* side : sides) side->in_flight.clear();
  sides.clear();
}

void note_in_flight(std::vector<CheckedBuffer::Side*>& sides, CheckedBuffer::Side& side, const KernelCall& call) {
  if (!side.in_flight.empty()) return;
  side.in_flight = call.place;
  sides.push_back(&side);
}

}  // namespace

bool Player::blocks(CallKind kind) {
  return kind == ReserveBack || kind == WaitFront || kind == Await || (kind >= ReadBarrier && kind <= WritesFlushed);
}

std::string Player::title() const { return fmt::format("core ({},{}) {}", core().x, core().y, thread_.name); }

void Player::fail(const KernelCall& call, const std::string& what) const {
  throw Error("{}: {} {}", call.place, title(), what);
}

DataMover& Player::moving(const KernelCall& call) const {
  if (mover == nullptr) fail(call, "is a compute thread, which cannot use the NoC");
  return *mover;
}

void Player::claim(const KernelCall& call, CheckedBuffer::Side& side, const char* role) const {
  if (side.owner == nullptr) std::tie(side.owner, side.place) = std::pair(this, call.place);
  if (side.owner == this) return;
  fail(call,
       fmt::format(
           "is a second {0} of buffer '{1}', after {2} at {3}. A buffer has one {0}: {4}. Give each its own", role,
           stage_.op.buffers[call.buffer].name, side.owner->title(), side.place,
           call.kind == WaitFront ? "whichever pops takes the page from the other" : "both would fill the same pages"));
}

sim::TokenQueue::Awaiter Player::awaiter_for(const KernelCall& call) {
  if (call.kind == Await) {
    for (const Player& other : stage_.players) {
      if (other.blocked && other.blocked->token == Token{Await, call.other, core()})
        fail(call,
             fmt::format("waits on semaphore '{}' together with {}", stage_.op.semaphores[call.other], other.title()));
    }
    return moving(call).noc_semaphore_wait(*stage_.semaphores.at(call.other), call.count);
  }
  CheckedBuffer& checked = buffer(call.buffer);
  CircularBuffer& own = *checked.buffer;
  const bool reserves = call.kind == ReserveBack;
  if (call.count > own.pages()) {
    fail(call, fmt::format("{} {} of buffer '{}', which has only {}, so it would wait for ever",
                           reserves ? "reserves" : "waits for", pages_text(call.count),
                           stage_.op.buffers[call.buffer].name, own.pages()));
  }
  CheckedBuffer::Side& side = reserves ? checked.producer : checked.consumer;
  claim(call, side, reserves ? "producer" : "consumer");
  side.granted = std::max<int64_t>(side.granted, call.count);
  if (mover != nullptr)
    return reserves ? mover->cb_reserve_back(own, call.count) : mover->cb_wait_front(own, call.count);
  return reserves ? engine->cb_reserve_back(own, call.count) : engine->cb_wait_front(own, call.count);
}

Kernel Player::wait(KernelCall call) {
  if (stage_.probing) {
    note_gift(call);
  } else if (call.kind == ReadBarrier) {
    co_await moving(call).noc_async_read_barrier();
    settle(reading_);
  } else if (call.kind == WriteBarrier || call.kind == WritesFlushed) {
    co_await (call.kind == WriteBarrier ? moving(call).noc_async_write_barrier()
                                        : moving(call).noc_async_writes_flushed());
    settle(writing_);
  } else {
    const sim::TokenQueue::Awaiter awaiter = awaiter_for(call);
    if (!awaiter.await_ready())
      blocked = {
          {call.kind, call.kind == Await ? call.other : call.buffer, core()}, call.place, &awaiter.queue, call.count};
    co_await awaiter;
    blocked.reset();
  }
}

void Player::pass_on(const KernelCall& call) {
  CheckedBuffer& checked = buffer(call.buffer);
  const bool pushes = call.kind == PushBack;
  CheckedBuffer::Side& side = pushes ? checked.producer : checked.consumer;
  const std::string& name = stage_.op.buffers[call.buffer].name;
  const int64_t granted = side.owner == this ? side.granted : 0;
  if (call.count > granted) {
    fail(call,
         pushes
             ? fmt::format("pushes {} of buffer '{}', and has reserved only {}", pages_text(call.count), name, granted)
             : fmt::format("pops {} of buffer '{}', and has waited for only {}: more than is known to have been pushed",
                           pages_text(call.count), name, granted));
  }
  if (!side.in_flight.empty()) {
    fail(call, fmt::format("{} buffer '{}' before a barrier for its transfer at {}, so the data may not have {}",
                           pushes ? "pushes" : "pops", name, side.in_flight, pushes ? "arrived" : "left"));
  }
  side.granted -= call.count;
  CircularBuffer& own = *checked.buffer;
  if (mover != nullptr) {
    pushes ? mover->cb_push_back(own, call.count) : mover->cb_pop_front(own, call.count);
  } else {
    pushes ? engine->cb_push_back(own, call.count) : engine->cb_pop_front(own, call.count);
  }
}

void Player::transfer(const KernelCall& call, int64_t page) {
  DataMover& core = moving(call);
  TensorPages& tensor = stage_.tensor(call.other);
  const int64_t last = page + int64_t{call.count - 1} * call.depth + call.width - 1;
  if (page < 0 || last >= tensor.spec().pages() || call.bytes > tensor.page_size().count) {
    fail(call, fmt::format("{} page {} of tensor '{}', which has {} of {}", call.kind == Read ? "reads" : "writes",
                           page < 0 ? page : last, stage_.op.tensors[call.other], pages_text(tensor.spec().pages()),
                           to_string(tensor.page_size())));
  }
  const Bytes size = call.bytes > 0 ? Bytes(call.bytes) : tensor.page_size();
  for (int64_t row = 0; row < call.count; ++row) {
    for (int64_t at = page + row * call.depth; at < page + row * call.depth + call.width; ++at)
      call.kind == Read ? tensor.read(core, at, size) : tensor.write(core, at, size);
  }
  CheckedBuffer& checked = buffer(call.buffer);
  call.kind == Read ? note_in_flight(reading_, checked.producer, call)
                    : note_in_flight(writing_, checked.consumer, call);
}

void Player::send(const KernelCall& call) {
  DataMover& own = moving(call);
  const GridSize grid = stage_.program.grid();
  const auto [first, last] = call.cores;
  if (!CoreRange{{}, {grid.x - 1, grid.y - 1}}.contains(last) || !CoreRange{{}, last}.contains(first))
    fail(call, fmt::format("sends to cores ({},{}) to ({},{}), which are no part of the {}x{} grid", first.x, first.y,
                           last.x, last.y, grid.x, grid.y));
  const bool is_one = first == last;
  const bool to_self = call.to_self && call.cores.contains(core());
  if (call.kind == Signal) {
    Semaphore& semaphore = *stage_.semaphores.at(call.other);
    is_one ? own.noc_semaphore_inc(semaphore, first) : own.noc_semaphore_set_multicast(semaphore, call.cores, to_self);
    return;
  }
  CheckedBuffer& checked = buffer(call.buffer);
  if (call.count > checked.buffer->pages()) fail(call, "sends more than its buffer holds");
  if (checked.producer.owner == this && !checked.producer.in_flight.empty())
    fail(call, "sends pages before a barrier for their read at " + checked.producer.in_flight);
  const Bytes size = checked.buffer->page_size() * call.count;
  is_one ? own.noc_async_write(own.l1_of(first), size)
         : own.noc_async_write_multicast(call.cores, size, /*linked=*/false, to_self);
  if (checked.consumer.owner == this) note_in_flight(writing_, checked.consumer, call);
}

void Player::compute(const KernelCall& call) {
  if (engine == nullptr) fail(call, "moves data, and cannot compute");
  const auto in = [&](int index) -> CircularBuffer& { return *buffer(index).buffer; };
  const sim::ReduceAxis axis = call.across ? sim::ReduceAxis::Width : sim::ReduceAxis::Height;
  switch (call.kind) {
    case Copy: engine->copy_tiles(in(call.buffer), call.count); break;
    case Transpose: engine->transpose_tiles(in(call.buffer), call.count); break;
    case Add:
    case Multiply:
      engine->binary_tiles(call.kind == Add ? sim::FpuOp::Add : sim::FpuOp::Multiply, in(call.buffer), in(call.other),
                           call.count, call.across);
      break;
    case Sum:
    case Max:
      engine->reduce_tiles(call.kind == Sum ? sim::ReduceOp::Sum : sim::ReduceOp::Max, axis, in(call.buffer),
                           call.count);
      break;
    case CallKind::Matmul:
      engine->matmul_block(in(call.buffer), in(call.other), call.count, call.width, call.depth);
      break;
    case Sfpu: engine->sfpu_tiles(sfpu_cost(stage_.program.board(), call.function), call.count); break;
    case Pack: engine->pack_tiles(in(call.buffer), call.count); break;
    default: engine->tile_regs_acquire(); break;
  }
}

void Player::act(const KernelCall& call, int64_t page) {
  if (stage_.probing) {
    note_gift(call);
  } else if (call.kind == PushBack || call.kind == PopFront) {
    pass_on(call);
  } else if (call.kind == Read || call.kind == Write) {
    transfer(call, page);
  } else if (call.kind == Send || call.kind == Signal) {
    send(call);
  } else {
    compute(call);
  }
}

void Player::note_gift(const KernelCall& call) {
  constexpr int64_t kMostProbed = 100'000;
  if (++probed_ > kMostProbed) throw ProbedEnough();
  if (call.kind == PushBack || call.kind == PopFront)
    gifts_.insert({call.kind == PushBack ? WaitFront : ReserveBack, call.buffer, core()});
  if (call.kind != Signal) return;
  for (const Player& other : stage_.players) {
    if (call.cores.contains(other.core()) &&
        (other.core() != core() || call.to_self || call.cores.first == call.cores.last))
      gifts_.insert({Await, call.other, other.core()});
  }
}

std::set<Token> Player::probe() {
  if (!blocked) return {};
  blocked->queue->post(blocked->count, Cycles());
  try {
    (mover != nullptr ? mover->thread() : engine->thread()).resume();
  } catch (const std::exception&) {
    // What it gave until then still counts.
    return gifts_;
  }
  return gifts_;
}

}  // namespace tensim::kernels
