// The shape of a permute, what it launches, and where the optimizer may put it.

#include <algorithm>
#include <numeric>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/shape/cast.h"
#include "kernels/shape/permute/route.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Shape permuted_shape(ShapeRef shape, ShapeRef order) {
  Shape permuted(shape.size());
  std::iota(permuted.begin(), permuted.end(), 0);
  if (!std::ranges::is_permutation(order, permuted))
    throw Error("must name each dimension of {} once", to_string(shape));
  std::ranges::transform(order, permuted.begin(), [&](int64_t dim) { return shape[dim]; });
  return permuted;
}

Refusal refusal(const Permute& /*params*/, const Call& /*call*/) { return nullptr; }

// Lines of a bfloat8_b tile share their exponents, so it is moved as bfloat16 unless its tiles stay whole.
void expand(const Permute& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  TensorSpec current = expansion.to_layout(expansion.input(), output.layout);
  if (is_interleaved_first(current) && !std::ranges::is_sorted(params.order))
    current = expansion.to_memory(current, kInL1);
  std::vector<PermuteStep> steps = permute_steps(params, current, expansion.board());
  if (steps.empty()) {
    expansion.to_memory(current, output.memory);
    return;
  }
  steps.back().result = output;
  for (const auto& [step, result] : steps) {
    const PermutedAxes axes(step, current);
    const bool casts = current.dtype == DataType::Bfp8 && axes.rank == 4 && !axes.keeps_tiles();
    if (!casts) {
      current = expansion.launch(step, {current}, result);
      continue;
    }
    const TensorSpec wide = cast_to(expansion, current, DataType::BFloat16);
    current = cast_to(expansion, expansion.launch(step, {wide}, with_dtype(result, wide.dtype)), result.dtype);
  }
}

// Row-major matrices of a few long rows are also turned within height shards, which spares the NoC each short row.
std::vector<Call> choices(const Permute& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  std::vector<Call> all = interleaved_choices(call, board, context);
  const TensorSpec& input = call.inputs[0];
  if (input.tiled() || input.dtype != DataType::BFloat16 || params.order != std::vector{0, 1, 3, 2} ||
      context.output != Freedom::Any || input.dim(-1) % kTileSide != 0 || input.dim(-2) >= kTileSide ||
      (element_size(input.dtype) * input.dim(-2)).count % board.l1_alignment.count != 0) {
    return all;
  }
  for (int cores = context.grid.cores(); cores > 0; --cores) {
    if (input.batches() % cores != 0) continue;
    Call local = call;
    for (TensorSpec* tensor : {local.inputs.data(), local.outputs.data()}) {
      tensor->memory = {BufferType::L1, MemoryLayout::HeightSharded,
                        ShardSpec{first_cores(cores, context.grid), tensor->rows() / cores, tensor->dim(-1)}};
    }
    if (!transposes_own_shard(local.inputs[0], local.outputs[0])) continue;
    if (may_fit_l1(local.outputs[0], board)) all.push_back(local);
    break;
  }
  return all;
}

std::optional<std::string> placement_refusal(const Permute& /*params*/, const Call& /*call*/) { return std::nullopt; }

// It need not move a tile's padding.
double least_ns(const Permute& /*params*/, const DeviceOp& op, const sim::Board& board) {
  return least_dram_ns(op.inputs, op.outputs, board, true);
}

Description describe(const Permute& params, const DeviceOp& op) {
  const PermutedAxes axes(params, op.inputs[0]);
  const bool tiled = op.inputs[0].tiled();
  const CheckedOn checked = tiled || !op.inputs[0].sharded() ? CheckedOn::Blackhole : CheckedOn::Neither;
  if (const std::optional<int> dim = transposed_dim(axes, op.inputs[0])) {
    return {"Transpose",
            std::array{"N-C", "H-C", "W-H"}.at(*dim),
            tiled && *dim > 0 ? CheckedOn::Both : checked,
            {"reader_unary_transpose_cn_interleaved_start_id", "writer_unary_transpose_cn_interleaved_start_id",
             "reader_unary_transpose_hc_interleaved_tiled_padding_aware",
             "writer_unary_transpose_hc_interleaved_tiled_padding_aware", "reader_unary_transpose_hc_sharded_rm",
             "writer_unary_transpose_hc_sharded_rm", "reader_unary_transpose_hc_interleaved_partitioned_rm",
             "writer_unary_transpose_hc_interleaved_start_id_rm", "reader_unary_transpose_wh_interleaved_start_id",
             "transpose_wh", "writer_unary_interleaved_start_id", "reader_unary_sharded", "transpose_wh_sharded",
             "writer_unary_sharded", "reader_unary_transpose_wh_interleaved_start_id_rm", "transpose_wh_rm",
             "writer_unary_transpose_wh_interleaved_start_id_rm", "reader_unary_transpose_wh_sharded_rm",
             "writer_unary_transpose_wh_sharded_rm"}};
  }
  return {
      "Permute",
      "",
      checked,
      {"reader_permute_interleaved_rm_row_invariant", "writer_permute_interleaved_rm_row_invariant",
       "reader_permute_interleaved_rm_blocked_generic", "transpose_xw_rm_single_tile_size",
       "writer_permute_interleaved_rm_blocked_generic", "reader_permute_interleaved_tiled_invariant", "transpose_wh",
       "writer_unary_interleaved_start_id", "reader_unary_transpose_hc_interleaved_tiled_padding_aware",
       "writer_permute_interleaved_tiled_row_invariant", "reader_permute_interleaved_tiled_generic",
       "transpose_xw_tiled", "writer_permute_interleaved_tiled_generic"}};
}

std::string approximation(const Permute& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
