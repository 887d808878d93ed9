// Repeats along one dimension.

#include <algorithm>
#include <numeric>

#include "kernels/shape/page_streams.h"
#include "kernels/shape/repeat/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

struct Repetition {
  Program& program;
  int64_t inner = 1;  // Pages of the input from the repeated dimension inwards.
  int64_t lower = 1;  // Those for each step along it.
  int64_t times = 1;
  bool within_rows = false;

  // A page is read once, and written to each of its copies. The generated kernel only flushes its writes.
  Kernel copy(DataMover& core, const PageOf& page_of, int64_t pages, bool flushes) const {
    TensorPages& input = program.input();
    TensorPages& output = program.output();
    const int64_t size = input.page_size().count;
    // Short rows are doubled by the RISC up to an aligned size, and the NoC does the rest.
    const int64_t doubled = std::min(std::lcm(size, program.board().l1_alignment.count), output.page_size().count);
    const Cycles doubling =
        doubled > size ? program.step("memmove_call") + program.step("memmove_byte") * doubled : Cycles();
    for (int64_t unit = 0; unit < pages; ++unit) {
      const int64_t page = page_of(unit);
      input.read(core, page);
      co_await core.noc_async_read_barrier();
      if (within_rows) {
        core.spend(doubling);
        core.noc_async_copy_local(ceil_div(output.page_size().count, doubled) - 1, Bytes(doubled),
                                  program.board().risc.read_issue);
        co_await core.noc_async_read_barrier();
        output.write(core, page);
      } else {
        for (int64_t copy = 0; copy < times; ++copy) {
          co_await core.room_to_write();
          output.write(core, (page / inner * times + copy) * inner + page % inner);
        }
      }
      co_await (flushes ? core.noc_async_writes_flushed() : core.noc_async_write_barrier());
    }
    if (flushes) co_await core.noc_async_write_barrier();
  }

  // Each row is copied along itself: by the NoC if it is aligned, else by the RISC.
  Kernel read_and_widen(DataMover& core, CircularBuffer& buffer, Range rows, int64_t batch) const {
    TensorPages& input = program.input();
    const Bytes size = input.page_size();
    const int64_t copies = program.output().page_size() / size - 1;
    const bool aligned = size.count % program.board().l1_alignment.count == 0;
    const bool in_words = size == Bytes(2) || (size.count % 4 == 0 && size < program.board().l1_alignment);
    const Cycles copy = in_words ? fill_cost(program.board(), size) : program.step("element_copy") * size.count;
    for (int64_t first = rows.first; first < rows.end(); first += batch) {
      const Range block = Range{first, batch}.clipped(rows.end());
      co_await core.cb_reserve_back(buffer, block.count);
      for (int64_t row = first; row < block.end(); ++row) input.read(core, row);
      co_await core.noc_async_read_barrier();
      if (aligned) {
        core.noc_async_copy_local(block.count * copies, size, program.board().risc.read_issue);
        co_await core.noc_async_read_barrier();
      } else {
        core.spend(copy * (block.count * copies));
      }
      core.cb_push_back(buffer, block.count);
    }
  }
};

// The cores share what lies outside the repeated dimension or what lies inside it, whichever is more.
void build_native(Program& program, const Repetition& plan) {
  const int64_t pages = program.input().spec().pages();
  const int64_t higher = pages / plan.inner;
  const bool outside = higher > plan.lower;
  program.launch_on(program.grid());
  for (const auto& [core, share] : split_with_cliff(outside ? higher : plan.lower, program.grid())) {
    const int64_t count = share.count * pages / (outside ? higher : plan.lower);
    const PageOf& page_of =
        program.keep<PageOf>(outside ? IndexMap({{count, 1}}, share.first * plan.inner)
                                     : IndexMap({{pages / plan.lower, plan.lower}, {share.count, 1}}, share.first));
    program.buffer(core, "page", 1, program.output().page_size());
    program.reader(core, &Repetition::copy, plan, page_of, count, false);
  }
}

// On Blackhole, TTNN gives fewer cores to many copies of whole matrices that are bound for shards.
std::vector<Share> generated_shares(const Program& program, const Repetition& plan, int64_t pages) {
  constexpr int64_t kManyCopies = 4;
  constexpr int64_t kManyPages = 1024;
  const TensorSpec& to = program.op().outputs[0];
  int cores = program.grid().cores();
  if (program.board().architecture == "blackhole" && to.tiled() && to.batches() > program.op().inputs[0].batches() &&
      plan.times >= kManyCopies) {
    if (to.memory.layout == MemoryLayout::BlockSharded) cores = std::min(cores, 100);
    if (to.memory.layout == MemoryLayout::WidthSharded && to.pages() >= kManyPages) cores = std::min(cores, 64);
  }
  std::vector<Share> shares = split_work(pages, {1, cores});
  for (Share& share : shares) share.core = nth_core(share.core.y, program.grid(), CoreOrder::DownColumns);
  return shares;
}

// The cores share the output, and read a page for each of its copies. Only whole matrices bound for L1 are read once.
void build_generated(Program& program, const Repetition& plan, bool interleaves) {
  constexpr int64_t kBatch = 4;
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const TensorSpec& to = output.spec();
  if (!interleaves && to.tiled() && to.batches() > input.spec().batches() && !to.in_dram() &&
      to.memory.layout != MemoryLayout::BlockSharded) {
    for (const auto& [core, share] : generated_shares(program, plan, input.spec().pages())) {
      program.buffer(core, "page", 1, output.page_size());
      program.reader(core, &Repetition::copy, plan, program.keep<PageOf>(IndexMap({{share.count, 1}}, share.first)),
                     share.count, true);
    }
    return;
  }
  const int64_t run = interleaves ? plan.lower : plan.inner;
  const IndexMap page_of({{input.spec().pages() / run, run}, {plan.times, 0}, {run, 1}});
  const int64_t batch =
      std::clamp<int64_t>(l1_beside(program.op(), program.board()) / (output.page_size() * 2), 1, kBatch);
  for (const auto& [core, pages] : program.loops(generated_shares(program, plan, to.pages()), batch)) {
    CircularBuffer& buffer = program.buffer(core, "pages", 2 * batch, output.page_size());
    if (plan.within_rows) {
      program.reader(core, &Repetition::read_and_widen, plan, buffer, pages, batch);
    } else {
      program.reader(core, read_pages, Stream{input, pages, buffer, batch, page_of});
    }
    program.writer(core, send_pages, Stream{output, pages, buffer, batch});
  }
}

}  // namespace

void build(const Repeat& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  expect_multiples(input.shape, output.shape);
  const size_t rank = std::max({input.shape.size(), output.shape.size(), size_t{2}});
  const Shape from = page_shape(input, rank);
  const auto dim = std::ranges::mismatch(from, page_shape(output, rank)).in1 - from.begin();
  Repetition& plan =
      program.keep(Repetition{program, 1, 1, output.pages() / input.pages(), output.page_size() != input.page_size()});
  if (dim < std::ssize(from)) {
    plan.lower = strides_of(from)[dim];
    plan.inner = from[dim] * plan.lower;
  }
  if (params.kernels == RepeatKernels::Native) {
    build_native(program, plan);
  } else {
    build_generated(program, plan, params.kernels == RepeatKernels::Interleaving);
  }
}

}  // namespace tensim::kernels
