// The shapes of the heads, and what splitting them launches.

#include <algorithm>

#include "kernels/attention/create_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/permute/op.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {

std::vector<Shape> head_shapes(const std::vector<ShapeRef>& inputs, int64_t heads, int64_t kv_heads, bool transpose_k) {
  const ShapeRef input = inputs[0];
  expect_rank("an input", input, 3);
  const bool apart = inputs.size() > 1;
  const int64_t parts = heads + (apart ? 0 : 2 * kv_heads);
  if (input[2] % parts != 0) throw Error("cannot split an input of {} into {} heads", to_string(input), parts);
  const int64_t size = input[2] / parts;
  if (apart) expect_shape("a key and value input", inputs[1], {input[0], input[1], 2 * kv_heads * size});
  const Shape value = {input[0], kv_heads, input[1], size};
  return {{input[0], heads, input[1], size}, transpose_k ? Shape{input[0], kv_heads, size, input[1]} : value, value};
}

Refusal refusal(const CreateHeads& params, const Call& call) {
  if (!params.decode) return nullptr;
  if (call.outputs[0].dim(-1) % kTileSide != 0) return "a head's size must be a multiple of 32";
  if (call.inputs[0].dim(-2) > kTileSide) return "decode takes at most 32 users";
  const bool is_float = is_among(call.inputs[0].dtype, {DataType::BFloat16, DataType::Float32});
  return is_float ? nullptr : "the input must be bfloat16 or float32";
}

// Heads that are not whole tiles wide go through a slice, a reshape and a permute.
void expand(const CreateHeads& params, Expansion& expansion) {
  if (!params.decode && expansion.input().shape.size() == 3) {
    Call viewed = expansion.call();
    std::ranges::transform(viewed.inputs, viewed.inputs.begin(), with_head_dimension);
    expansion.continue_as(viewed);
    return;
  }
  // The decode op gives only shards, so its caller interleaves them.
  if (params.decode && !expansion.output().sharded()) {
    Call sharded = expansion.call();
    for (TensorSpec& heads : sharded.outputs) heads.memory = user_shards(heads, expansion.board().grid);
    expansion.continue_as(sharded);
    for (const TensorSpec& heads : sharded.outputs) expansion.to_memory(heads, expansion.output().memory);
    return;
  }
  if (params.decode || expansion.output().dim(-1) % kTileSide == 0) {
    DeviceOp op(expansion.call(), CreateHeads{params.decode, params.transpose_k,
                                              /*by_heads=*/!params.decode && !params.by_rows, params.keys_apart});
    if (op.has(CreateHeads::FirstUser)) expansion.approximate("the read of batch_offset is left out");
    op.drop_from(CreateHeads::FirstUser);
    expansion.launch(op);
    return;
  }
  const TensorSpec& input = expansion.input();
  for (size_t i = 0; i < expansion.call().outputs.size(); ++i) {
    const TensorSpec& output = expansion.call().outputs[i];
    const bool transposed = params.transpose_k && i == 1;
    const Shape split{output.dim(-4), output.dim(transposed ? -1 : -2), output.dim(-3),
                      output.dim(transposed ? -2 : -1)};
    Shape part = input.shape;
    part.back() = split[2] * split[3];
    const TensorSpec sliced =
        expansion.invoke(Slice{Shape(part.size(), 0), Shape(part.size(), 1)}, {input}, with_shape(input, part));
    expansion.invoke(Permute{transposed ? std::vector{0, 2, 3, 1} : std::vector{0, 2, 1, 3}},
                     {expansion.reshape(sliced, split)}, output);
  }
}

Description describe(const CreateHeads& params, const DeviceOp& op) {
  if (params.decode) {
    return {"NLPCreateQKVHeadsDecode",
            "",
            CheckedOn::Both,
            {"reader_interleaved_tm_tile_layout_nlp_create_qkv_heads_decode",
             "reader_tm_tile_layout_nlp_create_qkv_heads_decode",
             "reader_tm_tile_layout_nlp_create_qkv_heads_decode_on_subcoregrids"}};
  }
  if (op.outputs[0].sharded()) {
    return {op.inputs[0].memory.layout == MemoryLayout::BlockSharded ? "CreateQKVHeads" : "NlpCreateHeads",
            "",
            CheckedOn::Neither,
            {"reader_tm_tile_layout_nlp_create_qkv_heads_sharded", "reader_create_qkv_heads_sharded",
             "reader_create_qkv_heads_sharded_separate", "reader_tm_tile_layout_create_qkv_heads_sharded",
             "writer_tm_tile_layout_create_qkv_heads_sharded", "transpose_wh_sharded"}};
  }
  return {"NlpCreateHeads",
          "",
          params.by_heads ? CheckedOn::Neither : CheckedOn::Blackhole,
          {"reader_tm_tile_layout_nlp_create_qkv_heads", "writer_tm_tile_layout_nlp_create_qkv_heads",
           "reader_tm_tile_layout_nlp_create_qkv_heads_boltz", "writer_tm_tile_layout_nlp_create_qkv_heads_boltz",
           "reader_unary_interleaved_start_id", "writer_tm_tile_layout_nlp_create_qkv_heads_falcon7b", "transpose_wh",
           "transpose_wh_metal2"}};
}

std::string approximation(const CreateHeads& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
