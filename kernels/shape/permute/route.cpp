#include "kernels/shape/permute/route.h"

#include <map>

#include "kernels/core/expansion.h"
#include "kernels/core/shardings.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {
namespace {

constexpr int kChannels = 1;
constexpr int kHeight = 2;

bool suits_sharded_kernels(const TensorSpec& tensor) {
  if (!tensor.in_l1_shards() || tensor.memory.layout == MemoryLayout::BlockSharded) return false;
  return tensor.memory.shard->height * tensor.memory.shard->width % (kTileSide * kTileSide) == 0;
}

bool has_whole_rows_on_same_cores(const TensorSpec& input, const TensorSpec& output) {
  return suits_sharded_kernels(input) && is_evenly_sharded(input) && suits_sharded_kernels(output) &&
         input.memory.shard->grid == output.memory.shard->grid && input.memory.shard->width == input.padded_width();
}

// Only dimensions of size 1 change places, and none of them is within a page, unless it is a plain W-H transpose.
bool moves_nothing(const PermutedAxes& axes, const TensorSpec& input) {
  for (int dim = 0; dim < axes.rank; ++dim) {
    if (axes.order[dim] != dim && axes.from[dim] > 1) return false;
  }
  if (input.tiled()) return axes.keeps_width() && axes.keeps_tiles();
  return axes.keeps_width() || (axes.rank == 4 && axes.swaps(kHeight));
}

MemoryConfig memory_after(const TensorSpec& input, const TensorSpec& result, std::optional<int> transposed,
                          const sim::Board& board) {
  if (!input.sharded()) return input.memory;
  const std::optional<MemoryConfig> scaled = scaled_shards(input, result);
  if (!transposed || !suits_sharded_kernels(input) || !is_evenly_sharded(input))
    return scaled ? *scaled : shards_on_grid(input.memory, result, board.grid, kTileSide);
  if (transposed == kHeight && input.batches() == 1 && input.memory.shard->width == input.padded_width()) {
    MemoryConfig turned = input.memory;
    turned.layout = MemoryLayout::WidthSharded;
    std::swap(turned.shard->height, turned.shard->width);
    return turned;
  }
  return scaled.value_or(kInL1);
}

}  // namespace

std::optional<int> transposed_dim(const PermutedAxes& axes, const TensorSpec& input) {
  if (axes.rank > 4 || (!input.tiled() && !input.sharded())) return std::nullopt;
  for (int dim = 0; dim <= kHeight; ++dim) {
    if (axes.swaps(dim)) return dim;
  }
  return std::nullopt;
}

bool transposes_own_shard(const TensorSpec& input, const TensorSpec& output) {
  if (!has_whole_rows_on_same_cores(input, output)) return false;
  const ShardSpec& to = *output.memory.shard;
  if (input.tiled() && input.batches() == 1 && to.height == output.padded_height()) return true;
  return input.memory.shard->height % input.padded_height() == 0 && to.width == output.padded_width() &&
         to.height % output.padded_height() == 0;
}

bool pulls_rows(const TensorSpec& input, const TensorSpec& output) {
  return !input.tiled() && has_whole_rows_on_same_cores(input, output) &&
         output.memory.shard->width == output.padded_width();
}

bool is_interleaved_first(const TensorSpec& input) {
  return !input.tiled() && input.sharded() && input.memory.layout != MemoryLayout::HeightSharded &&
         (input.dim(-1) % kTileSide != 0 || input.dim(-2) % kTileSide != 0);
}

std::vector<PermuteStep> permute_steps(const Permute& params, const TensorSpec& input, const sim::Board& board) {
  static const std::map<std::vector<int>, std::vector<int>> kTransposes = {
      {{0, 2, 3, 1}, {kChannels, kHeight}},
      {{0, 3, 1, 2}, {kHeight, kChannels}},
      {{0, 3, 2, 1}, {kHeight, kChannels, kHeight}}};
  const PermutedAxes whole(params, input);
  std::vector<Permute> parts{{whole.order}};
  if (const auto found = kTransposes.find(whole.order); input.sharded() && found != kTransposes.end()) {
    parts.clear();
    for (const int dim : found->second) {
      std::vector<int>& order = parts.emplace_back(Permute{{0, 1, 2, 3}}).order;
      std::swap(order[dim], order[dim + 1]);
    }
  }
  std::vector<PermuteStep> steps;
  TensorSpec current = with_shape(input, whole.from);
  for (const Permute& part : parts) {
    const PermutedAxes axes(part, current);
    if (moves_nothing(axes, current)) continue;
    TensorSpec result = with_shape(current, permuted_shape(axes.from, Shape(axes.order.begin(), axes.order.end())));
    result.memory = memory_after(current, result, transposed_dim(axes, current), board);
    steps.push_back({part, result});
    current = result;
  }
  return steps;
}

MemoryConfig permuted_memory(const Permute& params, const TensorSpec& input, const sim::Board& board) {
  if (std::ranges::is_sorted(params.order)) return input.memory;
  if (is_interleaved_first(input)) return kInL1;
  const std::vector<PermuteStep> steps = permute_steps(params, input, board);
  return steps.empty() ? input.memory : steps.back().result.memory;
}

}  // namespace tensim::kernels
