// Gather and scatter along the last dimension. A RISC moves the elements one by one.
#include "kernels/common/streams.h"
#include "kernels/indexing/indexing.h"

namespace tensim::kernels {
namespace {

// A line is a row of tiles, or a row. Each input's line comes in whole, and the output's goes out.
Kernel move_elements(DataMover& core, Program& program, Range lines, int64_t elements) {
  const auto pages_per_line = [](const TensorSpec& tensor) { return tensor.tiled() ? tensor.width_tiles() : 1; };
  const Cycles per_line = program.step("element_copy") * elements;
  for (int64_t line = lines.first; line < lines.end(); ++line) {
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      TensorPages& input = program.input(i);
      const int64_t width = pages_per_line(input.spec());
      for (int64_t page = line * width; page < std::min((line + 1) * width, input.spec().pages()); ++page) {
        input.read(core, page);
        co_await core.noc_async_read_barrier();
      }
    }
    if (line * pages_per_line(program.input(1).spec()) < program.input(1).spec().pages()) core.spend(per_line);
    const int64_t width = pages_per_line(program.output().spec());
    for (int64_t page = line * width; page < (line + 1) * width; ++page) program.output().write(core, page);
    co_await core.noc_async_write_barrier();
  }
}

void launch_lines(Program& program) {
  const TensorSpec& output = program.output().spec();
  const int64_t rows_per_line = output.tiled() ? kTileSide : 1;
  const int64_t elements = rows_per_line * program.input(1).spec().padded_width();
  // Each tensor has a buffer for a line, or for a piece of a long one.
  constexpr int64_t kLongest = 128;
  const auto line_tiles = [&](const TensorSpec& tensor) {
    const Bytes line = element_size(tensor.dtype) * (rows_per_line * tensor.padded_width());
    return std::min(ceil_div(line.count, tile_size(DataType::BFloat16).count), kLongest);
  };
  int64_t tiles = line_tiles(output);
  for (const TensorSpec& input : program.op().inputs) tiles += line_tiles(input);
  for (const auto& [core, lines] : split_work(output.rows() / rows_per_line, program.grid())) {
    program.other_buffers(core, tiles);
    program.reader(core, move_elements, program, lines, elements);
  }
}

// TTNN swaps the indexed dimension with the last, and back afterwards.
template <typename Params>
void expand_along_last(const Params& params, Expansion& expansion, Layout layout) {
  check_dim(expansion.input(), params.dim);
  const int last = std::max(static_cast<int>(expansion.input().shape.size()) - 1, 0);
  const bool swaps = params.dim != last;
  std::vector<TensorSpec> inputs;
  for (const TensorSpec& input : expansion.call().inputs) {
    if (input.shape.size() != expansion.input().shape.size()) throw Error("the operands must have the same rank");
    inputs.push_back(expansion.to_layout(swaps ? expansion.swap_dims(input, params.dim, last) : input, layout));
  }
  TensorSpec result = with_layout(expansion.output(), layout);
  if (swaps) std::swap(result.shape.at(params.dim), result.shape.at(last));
  result = expansion.launch(Params{last}, inputs, result);
  expansion.deliver(swaps ? expansion.swap_dims(result, params.dim, last) : result);
}

}  // namespace

void expand(const Gather& params, Expansion& expansion) { expand_along_last(params, expansion, Layout::Tile); }
void expand(const Scatter& params, Expansion& expansion) { expand_along_last(params, expansion, Layout::RowMajor); }

void build(const Gather& /*params*/, Program& program) { launch_lines(program); }
void build(const Scatter& /*params*/, Program& program) { launch_lines(program); }

Description describe(const Gather& /*params*/, const OpSpec& /*op*/) { return {"Gather"}; }
Description describe(const Scatter& /*params*/, const OpSpec& /*op*/) { return {"Scatter"}; }

}  // namespace tensim::kernels
