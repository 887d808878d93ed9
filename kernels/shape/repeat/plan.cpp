// A repeat launches one device op for each dimension that grows.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/untilize/op.h"
#include "kernels/shape/repeat/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

struct Repeats {
  TensorSpec input;  // At the output's rank.
  const TensorSpec& output;
  Shape times;

  [[nodiscard]] int rank() const { return static_cast<int>(times.size()); }
  [[nodiscard]] bool grows_matrices() const { return output.dim(-1) > input.dim(-1) || output.dim(-2) > input.dim(-2); }
  [[nodiscard]] bool breaks_tiles() const { return !is_whole_tiles(input) && grows_matrices(); }
  // Unset if several grow.
  [[nodiscard]] std::optional<int> only_dim() const {
    if (std::ranges::count(times, 1) != rank() - 1) return std::nullopt;
    return static_cast<int>(std::ranges::max_element(times) - times.begin());
  }
};

// Whether the generated kernels can number the tensor's pages as they would an interleaved one's.
bool has_plain_pages(const TensorSpec& tensor) {
  return !tensor.sharded() ||
         (is_evenly_sharded(tensor) && (tensor.tiled() || tensor.memory.shard->width == tensor.dim(-1)));
}

// Whether each shard holds all that its copies are made of.
bool repeats_in_shards(const Repeats& repeats) {
  const TensorSpec& input = repeats.input;
  const std::optional<int> dim = repeats.only_dim();
  if (!dim || !input.in_l1_shards() || !is_evenly_sharded(input) || !is_whole_tiles(input)) return false;
  if (*dim == repeats.rank() - 1) return input.tiled() || input.memory.layout == MemoryLayout::HeightSharded;
  return input.memory.shard->height % (volume(ShapeRef(input.shape).subspan(*dim)) / input.dim(-1)) == 0;
}

// TTNN keeps the native kernels for some shards, on which they are faster.
bool takes_generated_kernels(const Repeats& repeats, const sim::Board& board) {
  constexpr int kCrowdedRow = 8;
  const TensorSpec& input = repeats.input;
  if (repeats.rank() < 2 || repeats.rank() > 4) return false;
  const bool by_rows = !input.tiled() || repeats.breaks_tiles();
  if (by_rows &&
      (input.dtype == DataType::Bfp8 || element_size(input.dtype) * (2 * repeats.output.dim(-1)) > board.l1_free()))
    return false;
  if (!input.in_l1_shards()) return true;
  if (!has_plain_pages(input)) return input.tiled() || !repeats_in_shards(repeats);
  if (input.memory.layout != MemoryLayout::HeightSharded || repeats.breaks_tiles()) return true;
  const GridSize box = input.memory.shard->bounding_box().size();
  if (!input.tiled() && repeats.only_dim() == repeats.rank() - 1)
    return box.x <= box.y || repeats.output.memory.layout != MemoryLayout::HeightSharded;
  const bool starts_outside = input.tiled() ? repeats.output.batches() > input.batches()
                                            : !repeats.grows_matrices() && repeats.output.memory == kInL1;
  return !starts_outside || box.y > 1 || box.x < kCrowdedRow;
}

void expand_generated(Repeats repeats, Expansion& expansion) {
  const TensorSpec& output = repeats.output;
  const bool by_rows = repeats.breaks_tiles();
  TensorSpec current = repeats.input;
  if (current.sharded() && (by_rows || !has_plain_pages(current))) current = expansion.to_memory(current, kInDram);
  if (by_rows) {
    current = expansion.invoke(Untilize{.kernels = UntilizeKernels::Generated}, {current},
                               with_layout(current, Layout::RowMajor));
  }
  // The copies of an outer dimension of size 1 are made along with those of the next.
  Shape& times = repeats.times;
  for (int dim = 0; dim < repeats.rank() - (current.tiled() ? 3 : 2); ++dim) {
    if (current.shape[dim] == 1 && times[dim + 1] > 1) times[dim + 1] *= std::exchange(times[dim], 1);
  }
  const MemoryConfig between{current.memory.buffer};
  const MemoryConfig last = !by_rows && has_plain_pages(output) ? output.memory : MemoryConfig{output.memory.buffer};
  for (int step = 0; step < repeats.rank(); ++step) {
    const int dim = current.tiled() ? step : repeats.rank() - 1 - step;
    if (times[dim] == 1) continue;
    TensorSpec next = with_shape(current, current.shape);
    next.shape[dim] *= times[dim];
    next.memory = next.volume() == output.volume() ? last : between;
    current = expansion.launch(Repeat{RepeatKernels::Generated}, {current}, next);
  }
  current = with_shape(current, output.shape);
  if (current.layout != output.layout) current = expansion.to_layout(current, output.layout);
  expansion.to_memory(current, output.memory);
}

// These kernels repeat tiles only if none is padded.
void expand_native(const Repeats& repeats, Expansion& expansion) {
  const TensorSpec& output = repeats.output;
  const bool in_shards = repeats_in_shards(repeats);
  const MemoryConfig memory = in_shards ? output.memory : MemoryConfig{output.memory.buffer};
  TensorSpec current = repeats.input;
  if (current.sharded() && !in_shards) current = expansion.to_memory(current, kInL1);
  if (!is_whole_tiles(current)) current = expansion.to_layout(current, Layout::RowMajor);
  for (int dim = repeats.rank() - 1; dim >= 0; --dim) {
    if (repeats.times[dim] == 1) continue;
    TensorSpec next = with_memory(with_shape(current, current.shape), memory);
    next.shape[dim] = output.shape[dim];
    current = expansion.launch(Repeat{}, {current}, next);
  }
  if (output.tiled() && !current.tiled()) current = expansion.invoke(Tilize(), {current}, with_memory(output, memory));
  expansion.deliver(current);
}

}  // namespace

void expect_multiples(ShapeRef from, ShapeRef to) {
  const Shape part = with_rank(copy_of(from), to.size());
  if (!std::ranges::equal(part, to, [](int64_t once, int64_t all) { return all % once == 0; }))
    throw Error("cannot repeat {} to make {}", to_string(part), to_string(to));
}

Refusal refusal(const Repeat& /*params*/, const Call& /*call*/) { return nullptr; }

// Off a tile's edge it goes through rows, and uint8 cannot be padded to tiles again.
std::optional<std::string> integer_refusal(const Repeat& /*params*/, const Call& call) {
  return unless_taken(call, call.input(Repeat::Input).dtype != DataType::UInt8 || is_whole_tiles(call.outputs[0]));
}

void expand(const Repeat& params, Expansion& expansion) {
  if (params.kernels == RepeatKernels::Interleaving) {
    expansion.launch(params);
    return;
  }
  const TensorSpec& output = expansion.output();
  expect_multiples(expansion.input().shape, output.shape);
  Repeats repeats{with_shape(expansion.input(), with_rank(expansion.input().shape, output.shape.size())), output,
                  output.shape};
  for (int dim = 0; dim < repeats.rank(); ++dim) repeats.times[dim] /= repeats.input.shape[dim];
  if (repeats.input.volume() == output.volume()) {
    expansion.deliver(repeats.input);
  } else if (takes_generated_kernels(repeats, expansion.board())) {
    expand_generated(repeats, expansion);
  } else {
    expand_native(repeats, expansion);
  }
}

Description describe(const Repeat& params, const DeviceOp& op) {
  const char* detail = op.inputs[0].tiled() ? "" : "rows";
  if (params.kernels == RepeatKernels::Native) {
    return {"Repeat",
            detail,
            op.inputs[0].tiled() ? CheckedOn::Blackhole : CheckedOn::Neither,
            {"repeat_higher_dim_tile", "repeat_higher_dim_rm", "repeat_higher_dim_rm_interleaved",
             "repeat_higher_dim_rm_sharded", "repeat_last_dim_rm", "repeat_last_dim_rm_interleaved",
             "repeat_last_dim_rm_sharded"}};
  }
  return {params.kernels == RepeatKernels::Generated ? "RepeatCodegen" : "RepeatInterleaveCodegen",
          detail,
          CheckedOn::Neither,
          {"reader_tile_interleaved_unified", "reader_repeat_higherdim_rm", "reader_repeat_last_dim_rm",
           "reader_repeat_interleave_rm", "writer_interleaved", "repeat_outer_tile_direct"}};
}

std::string approximation(const Repeat& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
