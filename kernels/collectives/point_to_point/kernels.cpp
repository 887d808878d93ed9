// One core sends every page by the shorter way, into a staging tensor. Once all have landed, one core of the receiver
// copies them to the output. Both wait for each transfer.

#include <cmath>

#include "kernels/collectives/point_to_point/op.h"
#include "kernels/collectives/workers.h"

namespace tensim::kernels {
namespace {

struct Transfer {
  Worker worker;  // It faces the other chip.
  int hops;
  TensorPages& staging;
  const sim::GlobalSemaphore& signal;
  CircularBuffer& pages;

  [[nodiscard]] int64_t count() const { return staging.spec().pages(); }
  [[nodiscard]] int64_t in_packet() const { return worker.pages_in_packet(staging.page_size()); }

  // Between its buffer and a packet.
  Kernel copy_page(DataMover& core) const {
    core.noc_async_copy_local(1, staging.page_size(), worker.program->board().risc.write_issue);
    co_await core.noc_async_read_barrier();
  }

  Kernel send(DataMover& core) const {
    core.spend(worker.program->board().ethernet.connect);
    co_await core.noc_semaphore_wait(worker.own(signal), 1);
    for (int64_t first = 0; first < count(); first += in_packet()) {
      const Range packet = Range{first, in_packet()}.clipped(count());
      for (int64_t page = 0; page < packet.count; ++page) {
        co_await core.cb_wait_front(pages, 1);
        co_await copy_page(core);
        core.cb_pop_front(pages, 1);
      }
      co_await worker.send(core, staging, same_page, packet, staging.page_size(), hops);
    }
    co_await worker.signal(core, signal, hops);
    co_await worker.close(core);
  }

  Kernel receive(DataMover& core) const {
    core.spend(worker.program->board().ethernet.connect);
    co_await worker.signal(core, signal, hops);
    co_await worker.close(core);
    co_await core.noc_semaphore_wait(worker.own(signal), 1);
    for (int64_t page = 0; page < count(); ++page) {
      co_await core.cb_reserve_back(pages, 1);
      if (page % in_packet() == 0) {
        staging.read_back(core, page, staging.page_size() * std::min(in_packet(), count() - page));
        co_await core.noc_async_read_barrier();
      }
      co_await copy_page(core);
      core.cb_push_back(pages, 1);
    }
  }
};

}  // namespace

// It uses one link.
void build(const PointToPoint& params, Workload& workload) {
  ChipGroup group = params.group;
  group.links = 1;
  workload.open(group, /*same_work=*/false);
  if (params.senders.size() != 1 || params.receivers.size() != 1 ||
      std::min(params.senders[0], params.receivers[0]) < 0)
    throw Error("point_to_point has one sender and one receiver");
  const int from = group.mesh.position(params.senders[0], group.axis);
  const int to = group.mesh.position(params.receivers[0], group.axis);
  const bool goes_round = group.ring && 2 * std::abs(to - from) > group.chips();
  const int hops = goes_round ? group.chips() - std::abs(to - from) : std::abs(to - from);
  const Direction way = (to > from) != goes_round ? Direction::Forward : Direction::Backward;
  if (hops == 0) throw Error("point_to_point's sender and receiver are one chip");
  const TensorSpec& input = workload.op().inputs[0];
  TensorPages& staging = workload.programs()[to].scratch(input);
  const sim::GlobalSemaphore& signal = workload.fabric().semaphore("other chip");
  for (Worker worker : make_workers(workload, group, 1)) {
    const bool sends = worker.position == from && worker.way == way;
    if (!sends && (worker.position != to || worker.way == way)) continue;
    Program& program = *worker.program;
    worker.core = {};
    CircularBuffer& pages = program.buffer(worker.core, "pages", 2, input.page_size());
    const Transfer& transfer = program.keep(Transfer{worker, hops, staging, signal, pages});
    if (sends) {
      program.reader(worker.core, read_pages, Stream{program.input(), {0, input.pages()}, pages});
      program.writer(worker.core, &Transfer::send, transfer);
    } else {
      program.reader(worker.core, &Transfer::receive, transfer);
      program.writer(worker.core, write_pages, Stream{program.output(), {0, input.pages()}, pages});
    }
  }
}

}  // namespace tensim::kernels
