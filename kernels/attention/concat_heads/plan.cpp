// The shape of joined heads, and what joining them launches.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Shape joined_heads_shape(ShapeRef heads) {
  expect_rank("an input", heads, 4);
  return {heads[0], heads[2], heads[1] * heads[3]};
}

Refusal refusal(const ConcatHeads& params, const Call& call) {
  if (!params.decode) return nullptr;
  if (call.inputs[0].dim(-1) % kTileSide != 0) return "a head's size must be a multiple of 32";
  return is_block_float(call.inputs[0].dtype) ? "the input must not be in a block format" : nullptr;
}

void expand(const ConcatHeads& params, Expansion& expansion) {
  if (!params.decode && expansion.output().shape.size() == 3) {
    Call viewed = expansion.call();
    viewed.outputs[0] = with_head_dimension(expansion.output());
    expansion.continue_as(viewed);
    return;
  }
  // The decode op takes and gives only shards, so its caller converts.
  if (params.decode && !expansion.input().sharded()) {
    const TensorSpec& heads = expansion.input();
    const GridSize grid = expansion.board().grid;
    const ShardSpec by_head{some_cores(first_cores(grid.cores(), grid), {0, heads.dim(-2)}), kTileSide, heads.dim(-1)};
    expansion.deliver(
        expansion.invoke(params, {expansion.to_memory(heads, user_shards(heads, grid))},
                         with_memory(expansion.output(), {BufferType::L1, MemoryLayout::WidthSharded, by_head})));
    return;
  }
  if (params.decode || expansion.input().dim(-1) % kTileSide == 0) {
    expansion.launch(ConcatHeads{params.decode, /*by_heads=*/!params.decode});
    return;
  }
  const auto rank = static_cast<int>(expansion.input().shape.size());
  expansion.deliver(expansion.swap_dims(expansion.input(), rank - 3, rank - 2));
}

Description describe(const ConcatHeads& params, const DeviceOp& op) {
  if (params.decode) {
    return {
        "NLPConcatHeadsDecode",
        "",
        CheckedOn::Both,
        {"reader_tm_tile_layout_nlp_concat_heads_decode", "reader_tm_tile_layout_nlp_concat_heads_decode_subcoregrid"}};
  }
  return {"NLPConcatHeads",
          "",
          op.outputs[0].sharded() || params.by_heads ? CheckedOn::Neither : CheckedOn::Both,
          {"reader_tm_tile_layout_nlp_concat_heads", "reader_tm_tile_layout_nlp_concat_heads_boltz",
           "reader_tm_tile_layout_nlp_concat_heads_sharded", "writer_unary_interleaved_start_id"}};
}

std::string approximation(const ConcatHeads& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
