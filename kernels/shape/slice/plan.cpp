// The shape of a slice, and which slices must go through rows.

#include <algorithm>
#include <ranges>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shard_gather.h"
#include "kernels/core/shardings.h"
#include "kernels/layout/untilize/op.h"
#include "kernels/shape/page_streams.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

bool skips_nothing(const Slice& params) {
  return std::ranges::all_of(params.steps, [](int64_t step) { return step == 1; });
}

bool starts_on_a_tile(const Slice& params) {
  return std::ranges::all_of(params.begins | std::views::reverse | std::views::take(2),
                             [](int64_t begin) { return begin % kTileSide == 0; });
}

bool has_unaligned_shards(const TensorSpec& rows, const sim::Board& board) {
  return rows.sharded() && rows.memory.layout != MemoryLayout::HeightSharded &&
         (element_size(rows.dtype) * rows.memory.shard->width).count % alignment_of(rows, board).count != 0;
}

// Whether sharded rows are sliced in interleaved L1, as the kernels could not find their elements.
bool leaves_its_shards(const Slice& params, const TensorSpec& input, const TensorSpec& output,
                       const sim::Board& board) {
  if (input.tiled() || !input.sharded()) return false;
  if (input.memory.layout == MemoryLayout::HeightSharded) {
    return (input.dim(-1) % kTileSide != 0 || input.dim(-2) % kTileSide != 0) &&
           (output.memory.layout != MemoryLayout::HeightSharded || !skips_nothing(params));
  }
  return input.dim(-1) % kTileSide != 0 || params.begins.back() != 0 || has_unaligned_shards(input, board);
}

}  // namespace

bool Slice::follows_tiles() const {
  const Shape all = with_rank(steps, 2);
  return starts_on_a_tile(*this) && all.back() == 1 && all[all.size() - 2] == 1;
}

Shape sliced_shape(ShapeRef shape, ShapeRef begins, ShapeRef ends, ShapeRef steps) {
  const size_t rank = shape.size();
  if (begins.size() != rank || ends.size() != rank || steps.size() != rank || std::ranges::count(steps, 0) > 0)
    throw Error("needs a begin, an end and a step other than 0 for each dimension of {}", to_string(shape));
  Shape sliced(rank);
  for (size_t dim = 0; dim < rank; ++dim)
    sliced[dim] = resolve_range(shape[dim], begins[dim], ends[dim], steps[dim]).count;
  return sliced;
}

Refusal refusal(const Slice& /*params*/, const Call& /*call*/) { return nullptr; }

// Off a tile's edge it goes through rows, and uint8 cannot be padded to tiles again.
std::optional<std::string> integer_refusal(const Slice& params, const Call& call) {
  return unless_taken(call, call.input(Slice::Input).dtype != DataType::UInt8 ||
                                (starts_on_a_tile(params) && skips_nothing(params)) || is_whole_tiles(call.outputs[0]));
}

void expand(const Slice& params, Expansion& expansion) {
  if (expansion.call().has(Slice::Begins)) {
    expansion.approximate("the dynamic slice's start is not known, and is taken as one element in");
    Call known = expansion.call();
    known.drop_from(Slice::Begins);
    expansion.continue_as(known);
    return;
  }
  const TensorSpec& input = expansion.input();
  const TensorSpec& output = expansion.output();
  const sim::Board& board = expansion.board();
  if (input.shape == output.shape && skips_nothing(params)) {
    expansion.deliver(input);
  } else if (input.tiled() && output.tiled() && input.shape.size() > 1 && skips_nothing(params) &&
             starts_on_a_tile(params)) {
    expansion.launch(params);
  } else if (input.tiled()) {
    const TensorSpec rows =
        expansion.invoke(Untilize(), {input}, expansion.beside_output(with_layout(input, Layout::RowMajor)));
    expansion.deliver(expansion.launch(params, {rows}, with_layout(output, Layout::RowMajor)));
  } else if (const bool leaves = leaves_its_shards(params, input, output, board);
             leaves || (!output.tiled() && has_unaligned_shards(output, board))) {
    const TensorSpec rows = leaves ? expansion.to_memory(input, kInL1) : input;
    expansion.deliver(expansion.launch(params, {rows}, with_memory(with_layout(output, Layout::RowMajor), kInL1)));
  } else {
    expansion.launch_in(Layout::RowMajor, params);
  }
}

Description describe(const Slice& /*params*/, const DeviceOp& op) {
  if (op.inputs[0].tiled()) {
    return {"Slice",
            "",
            CheckedOn::Both,
            {"reader_unary_unpad_dims_interleaved_start_id", "writer_unary_interleaved_start_id"}};
  }
  return {
      "Slice",
      "rows",
      moves_rows_between_shards(op) ? CheckedOn::Neither : CheckedOn::Blackhole,
      {"slice_reader_unary_unpad_dims_rm_interleaved_start_id", "slice_writer_unary_stick_layout_interleaved_start_id",
       "slice_reader_unary_unpad_dims_rm_sharded", "reader_multicore_slice_4d", "writer_multicore_slice_4d",
       "reader_multicore_slice_nd", "writer_multicore_slice_nd"}};
}

std::string approximation(const Slice& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
