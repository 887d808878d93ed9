// The shape of a slice, and which slices must go through rows.

#include <algorithm>
#include <ranges>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shard_gather.h"
#include "kernels/layout/untilize/op.h"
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
  if (input == output && skips_nothing(params)) return;
  if (input.tiled() && output.tiled() && params.follows_tiles()) {
    expansion.launch(params);
  } else if (input.tiled()) {
    const TensorSpec rows =
        expansion.launch(Untilize(), {input}, expansion.beside_output(with_layout(input, Layout::RowMajor)));
    expansion.deliver(expansion.launch(params, {rows}, with_layout(output, Layout::RowMajor)));
  } else {
    expansion.launch_in(Layout::RowMajor, params);
  }
}

Description describe(const Slice& /*params*/, const DeviceOp& op) {
  if (op.inputs[0].tiled()) return {"Slice", "", CheckedOn::Both};
  return {"Slice", "rows", moves_rows_between_shards(op) ? CheckedOn::Neither : CheckedOn::Blackhole};
}

std::string approximation(const Slice& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
