// Each chip's part travels both ways along the line, and is stored on every chip that it passes.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/relay.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {
namespace {

// One core for each link. Its reader sends the chip's part forwards to every chip, and its writer sends it backwards.
struct MulticastGather {
  Workload* workload;
  Worker forward;
  Worker backward;
  Parts parts;
  int64_t block;  // Pages.
  const sim::GlobalSemaphore* started;
  const sim::GlobalSemaphore* landed;
  CircularBuffer* blocks;

  [[nodiscard]] Range pages() const { return forward.share(forward.program->input().spec().pages()); }
  [[nodiscard]] Range block_at(int64_t first) const { return Range{first, block}.clipped(pages().end()); }
  [[nodiscard]] int others() const { return forward.in_ring ? forward.ahead : forward.ahead + backward.ahead; }

  // In a ring of an even size, the two ways take turns to reach the farthest chip.
  [[nodiscard]] static int hops(const Worker& worker, int64_t packet = 0) {
    if (!worker.in_ring) return worker.ahead;
    return (worker.ahead + ((packet % 2 == 0) == (worker.way == Direction::Forward) ? 1 : 0)) / 2;
  }

  Kernel send(DataMover& core, const Worker& worker, Range range) const {
    const Bytes size = worker.program->input().page_size();
    const int64_t each = worker.pages_in_packet(size);
    for (int64_t first = range.first; worker.next != nullptr && first < range.end(); first += each) {
      const Range packet = Range{first, each}.clipped(range.end());
      const int reach = hops(worker, first / each);
      const PageOf page_of = [&](int64_t page) { return parts(worker.next_position - sign(worker.way), page); };
      co_await worker.send(core, worker.next->output(), page_of, packet, size, reach, /*every_chip=*/true);
      // The audit must hear of the chips after the first.
      for (int hop = 2; hop <= reach && !worker.next->output().traffic().empty(); ++hop) {
        const int chip = worker.in_ring ? worker.position : worker.position + hop * sign(worker.way);
        for (int64_t page = first; page < packet.end(); ++page)
          workload->programs()[chip].output().locate(core, parts(chip - hop * sign(worker.way), page), size);
      }
    }
  }

  Kernel tell(DataMover& core, const Worker& worker, const sim::GlobalSemaphore& semaphore) const {
    if (worker.next != nullptr) co_await worker.tell_all(core, semaphore, worker.core, hops(worker));
  }

  Kernel open(DataMover& core, const Worker& worker) const {
    if (worker.next != nullptr) core.spend(worker.program->board().ethernet.connect);
    co_await tell(core, worker, *started);
  }

  Kernel start_reading(DataMover& core, Range range) const {
    co_await core.cb_reserve_back(*blocks, 1);
    for (int64_t page = range.first; page < range.end(); ++page) forward.program->input().read(core, page);
  }

  // It reads a block ahead of the one that it sends.
  Kernel read(DataMover& core) const {
    co_await open(core, forward);
    co_await core.noc_semaphore_wait(forward.own(*started), others());
    co_await start_reading(core, block_at(pages().first));
    for (int64_t first = pages().first; first < pages().end(); first += block) {
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*blocks, 1);
      if (first + block < pages().end()) co_await start_reading(core, block_at(first + block));
      co_await send(core, forward, block_at(first));
    }
    co_await tell(core, forward, *landed);
    co_await core.noc_semaphore_wait(forward.own(*landed), others());
    co_await forward.close(core);
  }

  Kernel write(DataMover& core) const {
    co_await open(core, backward);
    for (int64_t first = pages().first; first < pages().end(); first += block) {
      co_await core.cb_wait_front(*blocks, 1);
      co_await send(core, backward, block_at(first));
      for (int64_t page = first; page < block_at(first).end(); ++page)
        backward.program->output().write(core, parts(backward.position, page), backward.program->input().page_size());
      co_await core.noc_async_writes_flushed();
      core.cb_pop_front(*blocks, 1);
    }
    co_await tell(core, backward, *landed);
    co_await backward.close(core);
  }
};

void gather_by_multicast(Workload& workload, const ChipGroup& group, const Parts& parts,
                         const sim::GlobalSemaphore& started, const sim::GlobalSemaphore& landed) {
  const TensorSpec& part = workload.op().inputs[0];
  const int packets = !part.tiled() ? 1 : workload.board().architecture == "blackhole" ? 4 : 3;
  std::vector<Worker> workers = make_workers(workload, group, 1);
  for (size_t index = 0; index < workers.size(); index += 2) {
    Worker& backward = workers[index];
    Worker& forward = workers[index + 1];
    forward.core = backward.core = nth_core(forward.index, workload.board().grid, CoreOrder::AlongRows);
    Program& program = *forward.program;
    const Bytes page = program.input().page_size();
    const int64_t block = packets * forward.pages_in_packet(page);
    const auto& plan = program.keep(MulticastGather{&workload, forward, backward, parts, block, &started, &landed,
                                                    &program.buffer(forward.core, "blocks", 3, page * block)});
    program.reader(forward.core, &MulticastGather::read, plan);
    program.writer(forward.core, &MulticastGather::write, plan);
  }
}

}  // namespace

void build(const AllGather& params, Workload& workload) {
  const ChipGroup& group = params.group;
  workload.open(group);
  const TensorSpec& whole = workload.op().outputs[0];
  const Parts parts(workload.op().inputs[0], whole, params.dim, group.chips());
  const double bytes = bytes_on_a_link(group, whole);
  const int usual = bytes <= 4096 ? 1 : bytes <= 256 * 1024 ? 2 : 4;
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  if (params.multicasts) {
    gather_by_multicast(workload, group, parts, started, landed);
    return;
  }
  for (const Worker& worker : make_workers(workload, group, params.workers > 0 ? params.workers : usual)) {
    Program& program = *worker.program;
    const Relay::Cargo cargo{&program.input(), &program.output(),
                             worker.next != nullptr ? &worker.next->output() : nullptr, parts};
    program.make<Relay>(worker, std::vector{cargo}, started, landed).start(/*keeps_own=*/true);
  }
}

}  // namespace tensim::kernels
