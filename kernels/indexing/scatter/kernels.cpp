// A RISC copies each row element by element, and then puts the source's elements into it.

#include "kernels/core/program.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::kernels {
namespace {

struct ScatterRows {
  Program& program;
  int64_t chunk = 0;  // Of a row, in elements.
  bool combines = false;
  bool widens = false;  // Bfloat16 is combined in a copy of the row as float32.

  Kernel fetch(DataMover& core, Scatter::OperandName name, int64_t row, Range columns) const {
    TensorPages& tensor = program.input(name);
    tensor.read(core, row % tensor.spec().pages(), element_size(tensor.spec().dtype) * columns.count, columns.first);
    co_await core.noc_async_read_barrier();
  }

  // Unset for a row of the input that the indices do not reach.
  [[nodiscard]] std::optional<int64_t> index_row(int64_t row) const {
    const TensorSpec& input = program.op().input(Scatter::Input);
    const TensorSpec& indices = program.op().input(Scatter::Indices);
    int64_t found = 0;
    int64_t stride = 1;
    for (int dim = -2; dim >= -std::ssize(input.shape); --dim) {
      if (row % input.dim(dim) >= indices.dim(dim)) return std::nullopt;
      found += row % input.dim(dim) * stride;
      stride *= indices.dim(dim);
      row /= input.dim(dim);
    }
    return found;
  }

  // Each chunk of a row goes through all of the row's indices, and skips those that point elsewhere.
  Kernel read(DataMover& core, Range rows, CircularBuffer& out) const {
    const TensorSpec& input = program.op().input(Scatter::Input);
    const int64_t width = input.dim(-1);
    const int64_t indices = program.op().input(Scatter::Indices).dim(-1);
    const Cycles copy = program.step("element_copy");
    const Cycles skip = program.step("element_compare");
    const bool in_software = combines && !is_integer(input.dtype);
    const Cycles put = program.step("scatter_element") + (in_software ? program.step("scatter_combine") : Cycles());
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      const std::optional<int64_t> indexed = index_row(row);
      for (int64_t column = 0; column < width; column += chunk) {
        const Range columns = Range{column, chunk}.clipped(width);
        const double hits = static_cast<double>(columns.count) / static_cast<double>(width);
        co_await fetch(core, Scatter::Input, row, columns);
        co_await core.cb_reserve_back(out, 1);
        core.spend(copy * columns.count);
        for (int64_t first = 0; indexed && first < indices; first += chunk) {
          const Range some = Range{first, chunk}.clipped(indices);
          co_await fetch(core, Scatter::Indices, *indexed, some);
          co_await fetch(core, Scatter::Source, *indexed, some);
          core.spend((put * hits + skip * (1 - hits)) * some.count);
        }
        if (widens) core.spend(copy * columns.count);
        core.cb_push_back(out, 1);
      }
    }
  }

  Kernel write(DataMover& core, Range rows, CircularBuffer& out) const {
    TensorPages& output = program.output();
    const int64_t width = output.spec().dim(-1);
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t column = 0; column < width; column += chunk) {
        co_await core.cb_wait_front(out, 1);
        output.write(core, row, element_size(output.spec().dtype) * Range{column, chunk}.clipped(width).count, column);
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(out, 1);
      }
    }
  }
};

}  // namespace

void build(const Scatter& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (input.tiled()) throw Error("the kernels of scatter take only rows");
  // Four buffers of words share nine tenths of L1.
  const int64_t chunk = round_up(program.board().l1_free().count / 16 * 9 / 10 - kTileSide, kTileSide);
  const bool combines = params.combine.has_value();
  const auto& plan = program.keep(ScatterRows{program, chunk, combines, combines && input.dtype == DataType::BFloat16});
  const auto size = [&](const TensorSpec& tensor, DataType dtype) {
    return round_up(element_size(dtype) * std::min(tensor.dim(-1), chunk), Bytes(32));
  };
  for (const auto& [core, rows] : program.deal(input.rows())) {
    for (const TensorSpec& operand : program.op().inputs)
      program.buffer(core, "operand", 1, size(operand, operand.dtype));
    if (plan.widens) program.buffer(core, "row as float32", 1, size(input, DataType::Float32));
    CircularBuffer& out = program.buffer(core, "out", 1, size(input, input.dtype));
    program.reader(core, &ScatterRows::read, plan, rows, out);
    program.writer(core, &ScatterRows::write, plan, rows, out);
  }
}

}  // namespace tensim::kernels
