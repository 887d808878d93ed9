// The shape of a concatenation, and what it launches.

#include <algorithm>
#include <numeric>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/untilize/op.h"
#include "kernels/shape/concat/ragged.h"
#include "kernels/shape/page_streams.h"
#include "kernels/shape/permute/op.h"
#include "kernels/shape/permute/route.h"

namespace tensim::kernels {
namespace {

using Parts = std::vector<TensorSpec>;

// `dim` counts from the end.
TensorSpec joined(const Parts& parts, int dim, const MemoryConfig& memory) {
  TensorSpec whole = with_memory(with_shape(parts[0], with_rank(parts[0].shape, -dim)), memory);
  whole.shape.end()[dim] = 0;
  for (const TensorSpec& part : parts) whole.shape.end()[dim] += part.dim(dim);
  return whole;
}

TensorSpec launch_join(Expansion& expansion, const Parts& parts, int dim, const MemoryConfig& memory) {
  if (parts.size() == 1) return expansion.to_memory(parts[0], memory);
  const TensorSpec whole = joined(parts, dim, memory);
  return expansion.launch(Concat{static_cast<int>(std::ssize(whole.shape) + dim)}, parts, whole);
}

// Shards that can be joined where they lie are, before they are interleaved. A launch has arguments for 47 parts.
TensorSpec join(Expansion& expansion, Parts parts, int dim, const MemoryConfig& memory) {
  constexpr int64_t kMostParts = 47;
  while (std::ssize(parts) > kMostParts) {
    Parts groups;
    for (int64_t first = 0; first < std::ssize(parts); first += kMostParts) {
      const Parts group(parts.begin() + first, parts.begin() + std::min(first + kMostParts, std::ssize(parts)));
      groups.push_back(launch_join(expansion, group, dim, {memory.buffer}));
    }
    parts = groups;
  }
  if (memory.shard || !std::ranges::all_of(parts, &TensorSpec::in_l1_shards))
    return launch_join(expansion, parts, dim, memory);
  MemoryConfig shards = parts[0].memory;
  const MemoryLayout across_cores = dim == -1 ? MemoryLayout::WidthSharded : MemoryLayout::HeightSharded;
  if (dim < -2 || shards.layout == across_cores) {
    for (TensorSpec& part : parts) part = expansion.to_memory(part, memory);
    return launch_join(expansion, parts, dim, memory);
  }
  const auto side = dim == -1 ? &ShardSpec::width : &ShardSpec::height;
  (*shards.shard).*side = 0;
  for (const TensorSpec& part : parts) (*shards.shard).*side += (*part.memory.shard).*side;
  return expansion.to_memory(launch_join(expansion, parts, dim, shards), memory);
}

TensorSpec turned(Expansion& expansion, TensorSpec tensor, const std::optional<MemoryConfig>& memory) {
  tensor = with_shape(tensor, with_rank(tensor.shape, 2));
  Permute transpose{std::vector<int>(tensor.shape.size())};
  std::iota(transpose.order.begin(), transpose.order.end(), 0);
  std::swap(transpose.order.back(), transpose.order.end()[-2]);
  TensorSpec result = tensor;
  std::swap(result.shape.back(), result.shape.end()[-2]);
  result.memory = memory ? *memory : permuted_memory(transpose, tensor, expansion.board());
  return expansion.invoke(transpose, {tensor}, result);
}

// Rows that would not start on an aligned address are joined as columns.
TensorSpec join_aligned(Expansion& expansion, Parts parts, int dim, const MemoryConfig& memory) {
  const auto is_aligned = [&](const TensorSpec& part) {
    const Bytes element = is_block_float(part.dtype) ? Bytes(1) : element_size(part.dtype);
    return (element * part.padded_width()).count % alignment_of(part, expansion.board()).count == 0;
  };
  // The columns become rows, of which two must fit in L1.
  const bool fits =
      parts[0].tiled() || element_size(parts[0].dtype) * (2 * parts[0].dim(-2)) < expansion.board().l1_free();
  if (dim != -1 || std::ranges::all_of(parts, is_aligned) || memory.shard) return join(expansion, parts, dim, memory);
  if (!fits) {
    expansion.approximate("columns too long for L1 are timed as one join of rows, and not in slices");
    return join(expansion, parts, dim, memory);
  }
  for (TensorSpec& part : parts) part = turned(expansion, part, std::nullopt);
  return turned(expansion, join(expansion, parts, -2, memory), memory);
}

}  // namespace

int Concat::dim_from_end(const TensorSpec& output) const {
  check_dim(output, dim);
  return dim - static_cast<int>(std::max<size_t>(output.shape.size(), 1));
}

Shape concatenated_shape(const std::vector<ShapeRef>& parts, int64_t dim) {
  if (parts.empty()) throw Error("needs at least one input");
  Shape shape = copy_of(parts[0]);
  const int along = axis_of(shape, dim);
  int64_t total = 0;
  for (const ShapeRef part : parts) {
    expect_rank("an input", part, std::ssize(shape));
    shape[along] = part[along];
    expect_shape("an input", part, shape);
    total += part[along];
  }
  shape[along] = total;
  return shape;
}

Refusal refusal(const Concat& /*params*/, const Call& /*call*/) { return nullptr; }

// Off a tile's edge it goes through rows, and uint8 cannot be padded to tiles again.
std::optional<std::string> integer_refusal(const Concat& params, const Call& call) {
  const TensorSpec& first = call.inputs[0];
  return unless_taken(call, first.dtype != DataType::UInt8 || params.dim + 2 < std::ssize(first.shape) ||
                                std::ranges::all_of(call.inputs, is_whole_tiles));
}

void expand(const Concat& params, Expansion& expansion) {
  const Call& call = expansion.call();
  const TensorSpec& output = expansion.output();
  const int dim = params.dim_from_end(output);
  if (call.inputs.size() == 1) {
    expansion.deliver(expansion.input());
    return;
  }
  if (joins_ragged_tiles(params, call) && ragged_buffers(call) <= l1_beside(call, expansion.board())) {
    expansion.launch(params);
    return;
  }
  const bool is_long =
      output.shape.size() == 1 && element_size(output.dtype) * output.dim(-1) > expansion.board().l1_free();
  if (is_long) expansion.approximate("a vector too long for L1 is joined as tiles, which TTNN does only for matrices");
  const auto in_whole_tiles = [&](const TensorSpec& part) {
    return part.tiled() && (part.shape.size() > 1 || is_long) && (dim < -2 || part.dim(dim) % kTileSide == 0);
  };
  Parts parts = call.inputs;
  if (!output.tiled() || !std::ranges::all_of(parts, in_whole_tiles)) {
    for (TensorSpec& part : parts) {
      if (part.tiled())
        part = expansion.launch(Untilize{.kernels = UntilizeKernels::Unpadding}, {part},
                                with_layout(part, Layout::RowMajor));
    }
  }
  const TensorSpec whole = with_shape(join_aligned(expansion, parts, dim, output.memory), output.shape);
  if (whole.layout != output.layout) expansion.invoke(Tilize{.always_pads = true}, {whole}, output);
}

Description describe(const Concat& params, const DeviceOp& op) {
  if (joins_ragged_tiles(params, op)) {
    return {.name = "Concat",
            .detail = "ragged tiles",
            .kernels = {"reader_concat_tiled_unaligned", "concat_untilize_retilize", "writer_concat_tiled_unaligned"}};
  }
  const TensorSpec& output = op.outputs[0];
  return {"Concat",
          output.tiled() ? "" : "rows",
          output.tiled() && !output.sharded() ? CheckedOn::Both : CheckedOn::Blackhole,
          {"reader_concat_interleaved_start_id", "writer_unary_interleaved_start_id",
           "reader_concat_stick_layout_interleaved_start_id", "writer_unary_stick_layout_interleaved_start_id",
           "reader_height_sharded_width_concat_two_tensors_tiled", "height_sharded_width_concat_two_tensors",
           "writer_height_sharded_width_concat_two_tensors_tiled", "reader_height_sharded_width_concat_two_tensors",
           "reader_s2s_tensor_concat", "reader_writer_block_sharded_concat"}};
}

std::string approximation(const Concat& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
