// The one launch of an untilize.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/layout/untilize/variant.h"

namespace tensim::kernels {
namespace {

bool has_generated_kernels(const Call& call, const sim::Board& board) {
  constexpr int64_t kWidest = 195;  // In tiles.
  const TensorSpec& input = call.inputs[0];
  const bool whole = is_whole_tiles(input);
  if (input.sharded() || call.outputs[0].sharded()) return false;
  if (input.dtype != DataType::BFloat16 && (input.dtype != DataType::Bfp8 || !whole)) return false;
  if (!whole || input.rows() > kTileSide) return input.width_tiles() <= kWidest;
  return ceil_div(input.width_tiles(), board.grid.cores()) <= widest_block(call, board);
}

}  // namespace

Refusal refusal(const Untilize& params, const Call& call) {
  const TensorSpec& input = call.inputs[0];
  const bool takes_one_matrix = input.memory.layout == MemoryLayout::BlockSharded ||
                                (input.memory.layout == MemoryLayout::WidthSharded && !call.outputs[0].sharded());
  return unpads(params, call) && takes_one_matrix && input.batches() > 1
             ? "padding can be dropped from these shards only in a single matrix"
             : nullptr;
}

void expand(const Untilize& params, Expansion& expansion) {
  Untilize launched = params;
  if (!unpads(params, expansion.call())) {
    const bool generated = !params.single_core && has_generated_kernels(expansion.call(), expansion.board());
    const bool keeps_padding = expansion.input().sharded() && changes_padding(expansion.call());
    const UntilizeKernels native = keeps_padding ? UntilizeKernels::Plain : UntilizeKernels::Usual;
    launched.kernels = generated ? UntilizeKernels::Generated : native;
  }
  expansion.launch(launched);
}

Description describe(const Untilize& params, const DeviceOp& op) {
  if (params.kernels == UntilizeKernels::Generated) {
    return {.name = "UntilizeCodegen",
            .kernels = {"reader_tile_interleaved_unified", "compute_untilize", "writer_untilize_interleaved",
                        "writer_untilize_col_parallel"}};
  }
  return {unpads(params, op) ? "UntilizeWithUnpadding" : "Untilize",
          "",
          CheckedOn::Blackhole,
          {"reader_unary_start_id", "reader_unary_interleaved_start_id", "reader_unary_interleaved_wh_multicore",
           "reader_unary_sharded", "untilize", "untilize_variable_num_blocks", "untilize_wh", "pack_untilize",
           "pack_untilize_variable_num_blocks", "pack_untilize_wh", "writer_unary_sharded",
           "writer_unary_stick_layout_split_rows_multi_core", "writer_unary_stick_layout_split_rows_multicore",
           "writer_unary_stick_layout_split_rows_single_core", "writer_unary_stick_layout_wh_multicore",
           "writer_unary_stick_layout_split_rows_interleaved_parallel_columns",
           "writer_unary_stick_layout_interleaved_blocks", "writer_unary_unpad_batch_rows_sharded",
           "writer_unary_unpad_sharded_to_interleaved"}};
}

std::string approximation(const Untilize& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
