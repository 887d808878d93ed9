// What a tilize takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/layout/tilize/variant.h"

namespace tensim::kernels {

Refusal refusal(const Tilize& /*params*/, const Call& /*call*/) { return nullptr; }

std::optional<std::string> integer_refusal(const Tilize& /*params*/, const Call& call) {
  return unless_taken(call, call.input(Tilize::Input).dtype != DataType::UInt8 || is_whole_tiles(call.outputs[0]));
}

// Shards whose rows are too wide for a core's buffers go by way of DRAM.
void expand(const Tilize& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  const bool stays = pads(params, expansion.call()) && tilizes_own_shard(params, expansion.call());
  if (!expansion.input().sharded() || stays ||
      output.width_tiles() <= widest_block(expansion.call(), expansion.board())) {
    expansion.launch(params);
    return;
  }
  const TensorSpec rows = expansion.to_memory(expansion.input(), {});
  expansion.to_memory(expansion.launch(params, {rows}, with_memory(output, {})), output.memory);
}

Description describe(const Tilize& params, const DeviceOp& op) {
  const bool padding = pads(params, op);
  return {padding ? "TilizeWithValPadding" : "Tilize",
          "",
          CheckedOn::Both,
          {"reader_unary_stick_layout_split_rows_multicore", "reader_unary_stick_layout_split_rows_interleaved",
           "reader_unary_stick_layout_split_rows_singlecore", "reader_unary_pad_dims_split_rows_multicore",
           "reader_unary_pad_multicore_both_dims", "reader_unary_pad_height_width_sharded", "reader_unary_sharded",
           "tilize", "tilize_wh", "writer_unary_interleaved_start_id", "writer_unary_interleaved_start_id_wh",
           "writer_unary_sharded"}};
}

std::string approximation(const Tilize& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
