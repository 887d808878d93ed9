// Rows of the norms over rows.

#include <algorithm>

#include "kernels/normalization/layer_norm/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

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
  const bool adds_residual = has_residual(row);
  row.keep_inputs(std::clamp<size_t>(row.op.inputs.size(), 1, adds_residual ? 4 : 3));
  if (!adds_residual && row.op.inputs.size() > 1) row.op.omitted = 1U << static_cast<int>(LayerNorm::Residual);
  if (adds_residual && row.input(1).memory.layout == row.input().memory.layout)
    row.input(1).memory.shard = row.input().memory.shard;
  row.op.params = LayerNorm{.rms = row["norm_type"].contains("RMS"), .epsilon = read_epsilon(row)};
}

// The second half of a norm over several chips, once each chip's statistics are gathered.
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

}  // namespace

std::vector<RowReader> row_readers(const LayerNorm& /*op*/) {
  return {{{"LayerNorm", "RMSNorm"}, read_layer_norm},
          {{"LayerNormPostAllGather", "RMSNormPostAllGather", "FusedRMSNormPostAllGather", "PostAllGather"},
           read_norm_from_statistics,
           "timed as a whole norm"},
          {{"RMSAllGather"}, read_gathering_norm, "timed as a norm on one chip, with no weight or residual"}};
}

}  // namespace tensim::runtime
