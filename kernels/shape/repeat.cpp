// Repeats, one dimension to a device op.
#include <numeric>

#include "kernels/common/streams.h"
#include "kernels/shape/shape.h"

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

void check_multiples(const TensorSpec& input, const TensorSpec& output) {
  for (int dim = -1; dim >= -std::ssize(output.shape); --dim) {
    if (output.dim(dim) % input.dim(dim) == 0) continue;
    throw Error("{} is not a repeat of {}", to_string(output.shape), to_string(input.shape));
  }
}

}  // namespace

// TTNN repeats tiles only if none is padded.
void expand(const Repeat& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  check_multiples(expansion.input(), output);
  TensorSpec current = with_shape(expansion.input(), with_rank(expansion.input().shape, output.shape.size()));
  if (current.volume() != output.volume() && current.padded_volume() != current.volume()) {
    current = expansion.to_layout(current, Layout::RowMajor);
  }
  for (size_t dim = output.shape.size(); dim-- > 0;) {
    if (current.shape[dim] == output.shape[dim]) continue;
    Shape shape = current.shape;
    shape[dim] = output.shape[dim];
    current = expansion.launch(params, {current}, expansion.beside_output(with_shape(current, shape)));
  }
  expansion.deliver(current);
}

void build(const Repeat& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  check_multiples(input, output);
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

Description describe(const Repeat& /*params*/, const OpSpec& op) {
  return {"Repeat", op.inputs[0].tiled() ? "" : "rows"};
}

}  // namespace tensim::kernels
