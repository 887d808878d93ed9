// Rows of softmax and the norms.
#include <algorithm>

#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

// A sharded program config gives the shard's size in tiles, and the grid that holds the shards.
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

void read_softmax(Row& row) {
  row.keep_inputs(std::min<size_t>(std::max<size_t>(row.op.inputs.size(), 1), 2));
  shard_by_config(row);
  // The attribute counts in the tensor's own rank, which the row does not give. The kernel's name tells.
  int dim = kRowRank - 1;
  if (row.ran_kernel("softmax_h")) dim = 2;
  if (row.ran_kernel("softmax_c")) dim = row["dim"].integer(0) == 0 && row.input().dim(0) > 1 ? 0 : 1;
  row.op.params = Softmax{dim, row["numeric_stable"].flag(row.ran_kernel("moreh")), row["scale"].number(),
                          row["is_causal_mask"].flag()};
}

void read_general_softmax(Row& row) {
  row.keep_inputs(1);
  read_softmax(row);
}

// A row lists only the optional inputs that are present, so they are told apart by shape.
bool has_residual(Row& row) {
  const std::vector<TensorSpec>& inputs = row.op.inputs;
  if (inputs.size() < 2 || inputs[1].shape != inputs[0].shape) return false;
  // Within one row of tiles, a padded weight looks just the same.
  const bool could_be_weight = inputs[1].rows() <= kTileSide && !inputs[1].sharded() &&
                               (inputs[1].dim(-2) == 1 || inputs[1].dim(-2) == kTileSide);
  return !could_be_weight || inputs.size() > 3 || inputs.back().shape != inputs[1].shape;
}

void read_layer_norm(Row& row) {
  shard_by_config(row);
  // The one-pass form also takes a table of reciprocals.
  if (row["program_config"]["use_welford"].flag()) {
    row.approximation = "the one-pass form is timed as the two-pass form";
    if (row.op.inputs.size() > 1 && row.op.inputs.back().dtype == DataType::Float32 && !row.op.inputs.back().tiled())
      row.op.inputs.pop_back();
  }
  LayerNorm norm{
      .rms = row["norm_type"].contains("RMS"), .has_residual = has_residual(row), .epsilon = read_epsilon(row)};
  const size_t weight = norm.has_residual ? 2 : 1;
  norm.has_weight = row.op.inputs.size() > weight;
  norm.has_bias = row.op.inputs.size() > weight + 1;
  row.keep_inputs(weight + norm.has_weight + norm.has_bias);
  if (norm.has_residual && row.input(1).memory.layout == row.input().memory.layout)
    row.input(1).memory.shard = row.input().memory.shard;
  row.op.params = norm;
}

// The two halves of a norm over several chips: each chip's statistics, then the rest once they are gathered.
void read_norm_statistics(Row& row) {
  row.keep_inputs(1);
  row.output().shape.back() = 1;
  row.output().padded_to.clear();
  row.op.params = Reduce{ReduceFunction::Mean, {kRowRank - 1}};
}

void read_norm_from_statistics(Row& row) {
  row.input(1);
  row.op.inputs.erase(row.op.inputs.begin() + 1);
  read_layer_norm(row);
}

void read_gathering_norm(Row& row) {
  row.keep_inputs(1);
  shard_by_config(row);
  row.op.outputs = row.op.inputs;
  row.op.params = LayerNorm{.rms = true, .epsilon = read_epsilon(row)};
}

void read_group_norm(Row& row) {
  const Attribute config = row["program_config"];
  GroupNorm norm{.groups = row["num_groups"].positive(), .epsilon = read_epsilon(row)};
  if (!row.input().sharded()) {
    norm.grid = config["compute_with_storage_grid_size"].grid_size();
    norm.out_blocks = std::max<int64_t>(config["num_out_blocks"].integer(0), 0);
  }
  if (row["use_welford"].flag()) row.approximation = "the one-pass form is timed as the two-pass form";
  row.op.params = norm;
}

void read_batch_norm(Row& row) {
  row.input(2);
  if (row.op.inputs.size() > 3 && row.op.inputs.back().shape == row.output().shape &&
      row.output().shape != row.input(1).shape)
    row.op.inputs.pop_back();
  row.op.params = BatchNorm{read_epsilon(row)};
}

}  // namespace

std::vector<RowReader> normalization_readers() {
  return {
      {{"Softmax"}, read_softmax},
      {{"MorehSoftmax"}, read_general_softmax},
      {{"LayerNorm", "RMSNorm"}, read_layer_norm},
      {{"LayerNormPreAllGather", "RMSNormPreAllGather", "FusedRMSNormPreAllGather", "PreAllGather"},
       read_norm_statistics,
       "timed as a mean of each row"},
      {{"LayerNormPostAllGather", "RMSNormPostAllGather", "FusedRMSNormPostAllGather", "PostAllGather"},
       read_norm_from_statistics,
       "timed as a whole norm"},
      {{"RMSAllGather"}, read_gathering_norm, "timed as a norm on one chip, with no weight or residual"},
      {{"GroupNorm"}, read_group_norm},
      {{"BatchNorm"}, read_batch_norm},
  };
}

}  // namespace tensim::runtime
