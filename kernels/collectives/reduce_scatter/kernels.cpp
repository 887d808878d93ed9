// Partial sums travel towards the chip that owns them, and each chip on the way adds its own part.
// A line works inwards from both ends, and the owner adds the two. So does a ring, from the chip opposite the owner.

#include <algorithm>

#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kBlock = 8;

// Some pages of the part of the chip that is `distance` ahead.
struct SumLeg {
  int distance = 0;
  Range pages;
  int addends = 0;           // Partial sums that come from other chips.
  bool to_opposite = false;  // The next chip's worker of the other direction adds them.
};

// From the farthest chip's part to the worker's own. In a ring of an even size, both ways start at the chip opposite,
// each with half of its part, and each ends with half of the output.
std::vector<SumLeg> legs_of(const Worker& worker, Range share) {
  const bool forward = worker.way == Direction::Forward;
  const Range half = forward ? share.first_half() : share.second_half();
  std::vector<SumLeg> legs;
  if (worker.in_ring && worker.ahead % 2 == 1) {
    const int farthest = (worker.ahead + 1) / 2;
    legs.push_back({farthest, half});
    for (int distance = farthest - 1; distance > 0; --distance) {
      legs.push_back({distance, half, 1});
      legs.push_back({distance, forward ? share.second_half() : share.first_half(), distance < farthest - 1 ? 1 : 0,
                      distance == 1});
    }
    legs.push_back({0, half, 2});
    return legs;
  }
  for (int distance = worker.ahead; distance >= 0; --distance) {
    const bool adds = worker.in_ring ? distance < worker.ahead : worker.behind > 0;
    if (adds || distance > 0) legs.push_back({distance, worker.in_ring ? half : share, adds ? 1 : 0});
  }
  return legs;
}

struct SumSemaphores {
  const sim::GlobalSemaphore* started;
  std::array<const sim::GlobalSemaphore*, 2> landed;  // For each addend.
  const sim::GlobalSemaphore* first_sum;  // On a line, the forward worker has written a block of the output.
  const sim::GlobalSemaphore* ended;      // Null unless the chips end together.
};

struct Summer {
  Worker worker;
  Parts parts;
  std::vector<SumLeg> legs;
  int64_t pages_to_a_signal;
  TensorPages* partial;
  TensorPages* next_partial;
  SumSemaphores semaphores;
  CircularBuffer* own;
  CircularBuffer* received;
  CircularBuffer* out;  // From the reader straight to the writer.
  CircularBuffer* sums;

  [[nodiscard]] bool shares_output(Direction way) const {
    return !worker.in_ring && worker.way == way && worker.ahead > 0 && worker.behind > 0;
  }

  Kernel read_block(DataMover& core, const SumLeg& leg, Range block) const {
    const int part = worker.position + leg.distance * sign(worker.way);
    const bool accumulates = leg.distance == 0 && shares_output(Direction::Backward);
    CircularBuffer& first = leg.addends > 0 ? *own : *out;
    if (accumulates) co_await core.noc_semaphore_wait(worker.own(*semaphores.first_sum), 1);
    co_await core.cb_reserve_back(first, block.count);
    for (int64_t page = block.first; page < block.end(); ++page)
      accumulates ? partial->read(core, page) : worker.program->input().read(core, parts(part, page));
    if (leg.addends > 0) co_await core.cb_reserve_back(*received, block.count * leg.addends);
    for (int addend = 0; addend < leg.addends; ++addend) {
      if ((block.first - leg.pages.first) % pages_to_a_signal == 0)
        co_await core.noc_semaphore_wait(worker.own(*semaphores.landed.at(addend)), 1);
      for (int64_t page = block.first; page < block.end(); ++page) partial->read(core, parts(part, page));
    }
    co_await core.noc_async_read_barrier();
    core.cb_push_back(first, block.count);
    if (leg.addends > 0) core.cb_push_back(*received, block.count * leg.addends);
  }

  Kernel read(DataMover& core) const {
    for (const SumLeg& leg : legs) {
      for (int64_t first = leg.pages.first; first < leg.pages.end(); first += kBlock)
        co_await read_block(core, leg, Range{first, kBlock}.clipped(leg.pages.end()));
    }
  }

  Kernel compute(ComputeEngine& core) const {
    const int64_t block = std::min(kBlock, worker.program->dst_tiles());
    for (const SumLeg& leg : legs) {
      for (int64_t done = 0; leg.addends > 0 && done < leg.pages.count; done += block) {
        const int64_t count = std::min(block, leg.pages.count - done);
        co_await core.cb_wait_front(*own, count);
        co_await core.cb_wait_front(*received, count * leg.addends);
        core.tile_regs_acquire();
        core.binary_tiles(sim::FpuOp::Add, *own, *received, count * leg.addends);
        core.cb_pop_front(*own, count);
        core.cb_pop_front(*received, count * leg.addends);
        co_await core.cb_reserve_back(*sums, count);
        core.pack_tiles(*sums, count);
        core.cb_push_back(*sums, count);
      }
    }
  }

  Kernel keep(DataMover& core, Range block) const {
    const bool is_first = shares_output(Direction::Forward);
    for (int64_t page = block.first; page < block.end(); ++page)
      (is_first ? *partial : worker.program->output()).write(core, page);
    co_await (is_first || worker.in_ring ? core.noc_async_write_barrier() : core.noc_async_writes_flushed());
    if (is_first) core.noc_semaphore_inc(worker.own(*semaphores.first_sum), worker.opposite_core);
  }

  Kernel write_leg(DataMover& core, const SumLeg& leg) const {
    const int part = worker.next_position + (leg.distance - 1) * sign(worker.way);
    const PageOf page_of = [&](int64_t page) { return parts(part, page); };
    CircularBuffer& from = leg.addends > 0 ? *sums : *out;
    for (int64_t first = leg.pages.first; first < leg.pages.end(); first += kBlock) {
      const Range block = Range{first, kBlock}.clipped(leg.pages.end());
      co_await core.cb_wait_front(from, block.count);
      co_await (leg.distance == 0 ? keep(core, block)
                                  : worker.send(core, *next_partial, page_of, block, from.page_size()));
      core.cb_pop_front(from, block.count);
      const bool signals = block.end() == leg.pages.end() || (block.end() - leg.pages.first) % pages_to_a_signal == 0;
      if (leg.distance == 0 || !signals) continue;
      co_await (leg.to_opposite ? worker.tell_all(core, *semaphores.landed[1], worker.opposite_core, 1)
                                : worker.signal(core, *semaphores.landed[0]));
    }
  }

  Kernel write(DataMover& core) const {
    co_await worker.open(core, *semaphores.started, /*all=*/false);
    for (const SumLeg& leg : legs) co_await write_leg(core, leg);
    if (semaphores.ended != nullptr) {
      co_await worker.tell_all(core, *semaphores.ended, worker.core, worker.ahead);
      co_await worker.tell_all(core, *semaphores.ended, worker.opposite_core, worker.ahead);
      co_await core.noc_semaphore_wait(worker.own(*semaphores.ended), int64_t{2} * worker.ahead);
    }
    co_await worker.close(core);
  }
};

int usual_workers(const ChipGroup& group, const TensorSpec& whole) {
  const double bytes = bytes_on_a_link(group, whole);
  const auto [few, many] = group.ring ? std::pair(0x1p20, 50 * 0x1p20) : std::pair(5e5, 4e6);
  return bytes <= 4096 ? 1 : bytes < few ? 2 : bytes <= many ? 4 : 8;
}

}  // namespace

void build(const ReduceScatter& params, Workload& workload) {
  const ChipGroup& group = params.group;
  const TensorSpec& whole = workload.op().inputs[0];
  if (!whole.tiled()) throw Error("reduce_scatter adds tiles, and its input is in rows");
  workload.open(group);
  const Parts parts(workload.op().outputs[0], whole, params.dim, group.chips());
  std::vector<TensorPages*> partials;
  for (Program& program : workload.programs()) {
    if (!workload.op().compute.fp32_dest_acc) program.set_compute(compute_for_formats(workload.op()));
    partials.push_back(&program.scratch(whole));
  }
  sim::Fabric& fabric = workload.fabric();
  const SumSemaphores semaphores{&fabric.semaphore("started"),
                                 {&fabric.semaphore("landed"), &fabric.semaphore("landed from ahead")},
                                 &fabric.semaphore("first sum"),
                                 params.ends_together && group.ring ? &fabric.semaphore("ended") : nullptr};
  for (const Worker& worker :
       make_workers(workload, group, params.workers > 0 ? params.workers : usual_workers(group, whole))) {
    Program& program = *worker.program;
    const Range pages = worker.share(workload.op().outputs[0].pages());
    const int64_t blocks_to_a_signal = std::clamp<int64_t>(pages.count / kBlock / 2, 1, group.ring ? 80 : 20);
    const auto buffer = [&](const char* name, int64_t addends = 1) {
      return &program.buffer(worker.core, name, 3 * kBlock * addends, whole.dtype);
    };
    const Summer& summer =
        program.keep(Summer{worker, parts, legs_of(worker, pages), blocks_to_a_signal * kBlock,
                            partials[worker.position], partials[worker.next_position], semaphores, buffer("own"),
                            buffer("received", group.ring ? 2 : 1), buffer("out"), buffer("sums")});
    program.reader(worker.core, &Summer::read, summer);
    program.compute(worker.core, &Summer::compute, summer);
    program.writer(worker.core, &Summer::write, summer);
  }
}

}  // namespace tensim::kernels
