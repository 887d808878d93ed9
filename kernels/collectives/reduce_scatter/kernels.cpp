// Partial sums travel towards the chip that owns them, and each chip on the way adds its own part.
// A line works inwards from both ends, and the owner adds the two. A ring sends half of the pages each way round.

#include <algorithm>

#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kBlock = 8;

// A worker takes one part at a time, from the farthest chip's to its own, which is at the distance 0.
struct Summer {
  Worker worker;
  Parts parts;
  Range pages;
  int64_t pages_to_a_signal;
  TensorPages* partial;
  TensorPages* next_partial;
  const sim::GlobalSemaphore* started;
  const sim::GlobalSemaphore* landed;
  const sim::GlobalSemaphore* first_sum;  // The forward worker has written a block of the output.
  CircularBuffer* own;
  CircularBuffer* received;
  CircularBuffer* out;

  [[nodiscard]] bool adds(int distance) const { return worker.in_ring ? distance < worker.ahead : worker.behind > 0; }
  [[nodiscard]] int last_distance() const { return adds(0) ? 0 : 1; }
  [[nodiscard]] bool shares_output(Direction way) const {
    return !worker.in_ring && worker.way == way && worker.ahead > 0 && worker.behind > 0;
  }
  [[nodiscard]] Range block_at(int64_t first) const { return Range{first, kBlock}.clipped(pages.end()); }

  Kernel read_block(DataMover& core, int distance, Range block) const {
    const int part = worker.position + distance * sign(worker.way);
    const bool accumulates = distance == 0 && shares_output(Direction::Backward);
    CircularBuffer& first = adds(distance) ? *own : *out;
    if (accumulates) co_await core.noc_semaphore_wait(worker.own(*first_sum), 1);
    co_await core.cb_reserve_back(first, block.count);
    for (int64_t page = block.first; page < block.end(); ++page)
      accumulates ? partial->read(core, page) : worker.program->input().read(core, parts(part, page));
    if (adds(distance)) {
      if ((block.first - pages.first) % pages_to_a_signal == 0)
        co_await core.noc_semaphore_wait(worker.own(*landed), 1);
      co_await core.cb_reserve_back(*received, block.count);
      for (int64_t page = block.first; page < block.end(); ++page) partial->read(core, parts(part, page));
    }
    co_await core.noc_async_read_barrier();
    core.cb_push_back(first, block.count);
    if (adds(distance)) core.cb_push_back(*received, block.count);
  }

  Kernel read(DataMover& core) const {
    for (int distance = worker.ahead; distance >= last_distance(); --distance) {
      for (int64_t first = pages.first; first < pages.end(); first += kBlock)
        co_await read_block(core, distance, block_at(first));
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int distance = worker.ahead; distance >= 0; --distance) {
      if (!adds(distance)) continue;
      co_await run_pass(core, {.op = TileOp::Add, .a = own, .b = received, .b_use = Use::Consume, .out = out},
                        pages.count, std::min(kBlock, worker.program->dst_tiles()));
    }
  }

  Kernel keep(DataMover& core, Range block) const {
    const bool is_first = shares_output(Direction::Forward);
    for (int64_t page = block.first; page < block.end(); ++page)
      (is_first ? *partial : worker.program->output()).write(core, page);
    co_await (is_first ? core.noc_async_write_barrier() : core.noc_async_writes_flushed());
    if (is_first) core.noc_semaphore_inc(worker.own(*first_sum), worker.opposite_core);
  }

  Kernel write(DataMover& core) const {
    co_await worker.open(core, *started, /*all=*/false);
    for (int distance = worker.ahead; distance >= last_distance(); --distance) {
      const int part = worker.next_position + (distance - 1) * sign(worker.way);
      const PageOf page_of = [&](int64_t page) { return parts(part, page); };
      for (int64_t first = pages.first; first < pages.end(); first += kBlock) {
        const Range block = block_at(first);
        co_await core.cb_wait_front(*out, block.count);
        co_await (distance == 0 ? keep(core, block)
                                : worker.send(core, *next_partial, page_of, block, out->page_size()));
        core.cb_pop_front(*out, block.count);
        if (distance > 0 && (block.end() == pages.end() || (block.end() - pages.first) % pages_to_a_signal == 0))
          co_await worker.signal(core, *landed);
      }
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
    program.set_compute(compute_for_formats(workload.op()));
    partials.push_back(&program.scratch(whole));
  }
  sim::Fabric& fabric = workload.fabric();
  const std::array semaphores = {&fabric.semaphore("started"), &fabric.semaphore("landed"),
                                 &fabric.semaphore("first sum")};
  for (const Worker& worker :
       make_workers(workload, group, params.workers > 0 ? params.workers : usual_workers(group, whole))) {
    Program& program = *worker.program;
    Range pages = worker.share(workload.op().outputs[0].pages());
    const int64_t blocks_to_a_signal = std::clamp<int64_t>(pages.count / kBlock / 2, 1, group.ring ? 80 : 20);
    if (group.ring) pages = worker.way == Direction::Forward ? pages.first_half() : pages.second_half();
    const auto buffer = [&](const char* name) { return &program.buffer(worker.core, name, 3 * kBlock, whole.dtype); };
    const Summer& summer = program.keep(Summer{
        worker, parts, pages, blocks_to_a_signal * kBlock, partials[worker.position], partials[worker.next_position],
        semaphores[0], semaphores[1], semaphores[2], buffer("own"), buffer("received"), buffer("out")});
    program.reader(worker.core, &Summer::read, summer);
    program.compute(worker.core, &Summer::compute, summer);
    program.writer(worker.core, &Summer::write, summer);
  }
}

}  // namespace tensim::kernels
