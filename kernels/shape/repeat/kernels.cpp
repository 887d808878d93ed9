// Repeats along one dimension.

#include <algorithm>
#include <numeric>

#include "kernels/core/streams.h"
#include "kernels/shape/repeat/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// A page is read once, and written to each of its copies.
struct Repetition {
  Program& program;
  int64_t inner = 1;  // Pages of the input from the repeated dimension inwards.
  int64_t times = 1;
  bool within_rows = false;

  Kernel copy(DataMover& core, Range pages) const {
    TensorPages& input = program.input();
    TensorPages& output = program.output();
    const int64_t size = input.page_size().count;
    // Short rows are doubled by the RISC up to an aligned size, and the NoC does the rest.
    const int64_t doubled = std::min(std::lcm(size, program.board().l1_alignment.count), output.page_size().count);
    const Cycles doubling =
        doubled > size ? program.step("memmove_call") + program.step("memmove_byte") * doubled : Cycles();
    for (int64_t page = pages.first; page < pages.end(); ++page) {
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
      co_await core.noc_async_write_barrier();
    }
  }
};

}  // namespace

void build(const Repeat& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  expect_multiples(input.shape, output.shape);
  const size_t rank = std::max({input.shape.size(), output.shape.size(), size_t{2}});
  const Shape from = page_shape(input, rank);
  const auto dim = std::ranges::mismatch(from, page_shape(output, rank)).in1 - from.begin();
  Repetition plan{program, 1, output.pages() / input.pages(), output.page_size() != input.page_size()};
  if (dim < std::ssize(from)) plan.inner = from[dim] * strides_of(from)[dim];
  const auto& kept = program.keep(plan);
  for (const auto& [core, pages] : split_with_cliff(input.pages(), program.grid())) {
    program.buffer(core, "page", 1, output.page_size());
    program.reader(core, &Repetition::copy, kept, pages);
  }
}

}  // namespace tensim::kernels
