#include "runtime/device_profile/row_parts.h"

#include <algorithm>

#include "sim/board/mesh.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<int> shrunk_dims(Row& row) {
  std::vector<int> dims;
  for (int dim = 0; dim < kRowRank; ++dim) {
    if (row.output().dim(dim) < row.input().dim(dim)) dims.push_back(dim);
  }
  return dims.empty() ? std::vector{kLastDim} : dims;
}

void keep_attention_operands(Row& row) {
  row.drop_index_inputs(2);
  std::vector<TensorSpec>& inputs = row.op.inputs;
  // Latent attention reads v out of k.
  if (row["use_mla"].flag() && (inputs.size() == 2 || inputs[2].dim(-2) != inputs[1].dim(-2)))
    inputs.insert(inputs.begin() + 2, inputs[1]);
  if (row["head_dim_v"].integer(0) > 0)
    row.input(2).shape.back() = std::min(row.input(2).dim(-1), row["head_dim_v"].positive());
  // An attention sink, which may follow, is one tile wide.
  const bool has_mask = inputs.size() > 3 && !row["is_causal"].flag() && inputs[3].dim(-1) > 1;
  row.keep_inputs(has_mask ? 4 : 3);
}

Sdpa read_attention_config(const Row& row) {
  const Attribute config = row["program_config"];
  return {.causal = row["is_causal"].flag(),
          .scale = row["scale"].number(),
          .q_chunk = config["q_chunk_size"].positive(kTileSide),
          .k_chunk = config["k_chunk_size"].positive(kTileSide),
          .grid = config["compute_with_storage_grid_size"].grid_size(),
          .approximate_exp = config["exp_approx_mode"].flag(true)};
}

void shard_by_config(Row& row) {
  const Attribute config = row["program_config"];
  const std::optional<GridSize> grid = config["compute_with_storage_grid_size"].grid_size();
  TensorSpec& input = row.input();
  if (!input.in_l1_shards() || !grid || !config["block_w"]) return;

  const int64_t height = config["block_h"].positive() * kTileSide;
  const int64_t width = config["block_w"].positive() * kTileSide;
  if (const auto& known = input.memory.shard; known && known->height == height && known->width == width) return;
  const int64_t cores = ceil_div(input.rows(), height) * ceil_div(input.padded_width(), width);
  if (cores > grid->cores()) return;
  const bool blocks = input.memory.layout == MemoryLayout::BlockSharded;
  ShardSpec shard{first_cores(blocks ? grid->cores() : static_cast<int>(cores), *grid), height, width};
  shard.column_major = !covers(shard, input);
  if (covers(shard, input)) input.memory.shard = shard;
}

double read_epsilon(const Row& row) { return row.attributes.any({"eps", "epsilon"}).number().value_or(0); }

ChipGroup read_group(const Row& row, int64_t chips) {
  if (chips < 2 || chips > sim::kMostChips) throw Error("the row does not say between how many chips it works");
  const MeshShape cabled = row.board.mesh.shape;
  const int size = static_cast<int>(chips);
  const int lines = std::max(row.chips / size, 1);
  const bool is_column = row["cluster_axis"].integer(size == cabled.rows && size != cabled.columns ? 0 : 1) == 0;
  return {
      .mesh = is_column ? MeshShape{size, lines} : MeshShape{lines, size},
      .axis = is_column ? 0 : 1,
      .links = static_cast<int>(std::min<int64_t>(row["num_links"].positive(std::max(row.board.mesh.links, 1)), 16)),
      .ring = size > 2 && row.attributes.any({"topology", "axis_topology"}).contains("Ring")};
}

std::pair<int, int64_t> growth(const TensorSpec& part, const TensorSpec& whole) {
  for (int dim = 0; dim < kRowRank; ++dim) {
    if (whole.dim(dim) > part.dim(dim)) return {dim, whole.dim(dim) / part.dim(dim)};
  }
  throw Error("its input and its output have the same shape");
}

int read_workers(const Row& row) {
  return static_cast<int>(std::clamp<int64_t>(row["num_workers_per_link"].integer(0), 0, 64));
}

}  // namespace tensim::runtime
