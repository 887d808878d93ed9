// Rows of the norms over rows.

#include <algorithm>

#include "kernels/core/expansion.h"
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

// Names the inputs, of which the chips' statistics are already taken out.
void name_operands(Row& row, const std::optional<TensorSpec>& statistics) {
  std::vector<std::optional<TensorSpec>> operands(row.op.inputs.begin(), row.op.inputs.end());
  if (!has_residual(row)) {
    operands.insert(operands.begin() + 1, std::nullopt);
  } else if (row.input(1).memory.layout == row.input().memory.layout) {
    operands[1] =
        with_memory(row.input(1), {row.input(1).memory.buffer, row.input().memory.layout, row.input().memory.shard});
  }
  operands.resize(static_cast<size_t>(LayerNorm::Statistics));
  operands.push_back(statistics);
  row.op.set_inputs(operands);
}

// The statistics are the input at `place`.
void read_norm(Row& row, NormStage stage, size_t place) {
  shard_by_config(row);
  const Attribute config = row["program_config"];
  // The one-pass form also takes a table of reciprocals.
  if (config["use_welford"].flag()) {
    row.approximation = "the one-pass form is timed as the two-pass form";
    const TensorSpec& last = row.op.inputs.back();
    if (row.op.inputs.size() > 1 && last.dtype == DataType::Float32 && !last.tiled()) row.op.inputs.pop_back();
  }
  if (row["use_2d_core_grid"].flag()) row.approximation = "rows are timed whole, not divided between cores";
  std::optional<TensorSpec> statistics;
  if (stage == NormStage::AfterGather) {
    row.input(1);
    const auto found = row.op.inputs.begin() + static_cast<std::ptrdiff_t>(std::min(place, row.op.inputs.size() - 1));
    statistics = *found;
    row.op.inputs.erase(found);
  }
  name_operands(row, statistics);
  if (stage == NormStage::BeforeGather) row.op.drop_from(LayerNorm::Weight);
  LayerNorm norm{.rms = row["norm_type"].contains("RMS") || row.record.code.find("RMS") != std::string::npos,
                 .epsilon = read_epsilon(row),
                 .stage = stage,
                 .subblock = std::max<int64_t>(config["subblock_w"].integer(0), 0)};
  if (row.ran_kernel("reader_unary_interleaved_ln")) norm.streams = row.ran_kernel("large_tensor");
  row.op.params = norm;
}

// On sharded tensors, this op also runs the halves of a norm over several chips.
void read_layer_norm(Row& row) {
  const Attribute named = row["distributed_norm_stage"];
  NormStage stage = NormStage::Whole;
  if (named.contains("PRE_ALL_GATHER")) stage = NormStage::BeforeGather;
  if (named.contains("POST_ALL_GATHER")) stage = NormStage::AfterGather;
  read_norm(row, stage, row.op.inputs.size());
}

template <NormStage Stage>
void read_half_norm(Row& row) {
  read_norm(row, Stage, 1);
}

template <bool kRms>
void read_bare_norm(Row& row) {
  row.keep_inputs(1);
  shard_by_config(row);
  row.op.outputs = row.op.inputs;
  row.op.params = LayerNorm{.rms = kRms, .epsilon = read_epsilon(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const LayerNorm& /*op*/) {
  using enum NormStage;
  constexpr std::string_view kUnfused = "timed with the kernels of the op that fuses nothing";
  return {{{"LayerNorm", "RMSNorm"}, read_layer_norm},
          {{"LayerNormPreAllGather", "RMSNormPreAllGather", "PreAllGather"}, read_half_norm<BeforeGather>},
          {{"LayerNormPostAllGather", "RMSNormPostAllGather", "PostAllGather"}, read_half_norm<AfterGather>},
          {{"FusedRMSNormPreAllGather"}, read_half_norm<BeforeGather>, kUnfused},
          {{"FusedRMSNormPostAllGather"}, read_half_norm<AfterGather>, kUnfused},
          {{"RMSAllGather"}, read_bare_norm<true>, "timed as a norm on one chip, with no weight or residual"},
          {{"SigmoidGatedRmsNorm"}, read_bare_norm<true>, "timed as an RMS norm with no weight or gate"},
          {{"MorehLayerNorm"}, read_bare_norm<false>, "timed as a layer norm with no weight"}};
}

}  // namespace tensim::runtime
