// The forms of rotary embedding, and ttnn.experimental.rotate_half.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

// Its result counts its padding as rows.
Argument bind_rotary(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const TensorSpec& cos = given.operand(RotaryEmbedding::Cos)->spec;
  require(x->spec.dim(-1) == kTileSide || x->spec.dim(-1) % (2 * kTileSide) == 0,
          "a head must be one tile, or each half of it whole tiles");
  require(cos.shape == given.operand(RotaryEmbedding::Sin)->spec.shape && cos.shape.size() > 1 &&
              cos.dim(-1) == x->spec.dim(-1),
          "cos and sin must be as wide as a head");
  const RotaryEmbedding params{.token = given["token_index"].optional_integer()};
  require(params.token.value_or(0) >= 0 && params.token.value_or(x->spec.dim(-2) - 1) < cos.dim(-2),
          "cos and sin must cover the input's positions");
  Shape used = cos.shape;
  used[used.size() - 2] = params.token ? 1 : x->spec.dim(-2);
  rotated_shape(with_rank(x->spec.shape, 4), with_rank(used, 4), with_rank(used, 4));
  if (params.token) used[used.size() - 2] = *params.token + 1;
  const TensorRef result =
      script.run(params,
                 {x, script.view_of_padding(given.operand(RotaryEmbedding::Cos), used),
                  script.view_of_padding(given.operand(RotaryEmbedding::Sin), used)},
                 like(x, {.memory = given.memory()}), compute_for(RotaryEmbedding::kTraits, given, script));
  return script.view_of_padding(result, result->spec.padded_shape());
}

// In decode the input is [1, users, heads, D] and cos [1, users, 1, D]. Otherwise cos has the input's positions.
void expect_angles(const Arguments& given, bool decode, int64_t users) {
  const TensorSpec& x = given.input()->spec;
  const TensorSpec& cos = given.operand(RotaryEmbedding::Cos)->spec;
  const TensorRef matrix = given.operand(RotaryEmbedding::Rotation);
  expect_rank("an input", x.shape, 4);
  require(x.dim(-1) == kTileSide || x.dim(-1) % (matrix ? kTileSide : 2 * kTileSide) == 0,
          matrix ? "a head must be whole tiles" : "a head must be one tile, or each half of it whole tiles");
  require(cos.shape == given.operand(RotaryEmbedding::Sin)->spec.shape && cos.dim(-1) == x.dim(-1),
          "cos and sin must be as wide as a head");
  require(!matrix || (matrix->spec.dim(-1) == kTileSide && matrix->spec.dim(-2) >= kTileSide),
          "the transformation matrix must be one tile");
  if (decode) {
    for (const TensorRef& operand : given.operands()) {
      require(!operand || operand->spec.memory.layout == MemoryLayout::HeightSharded,
              "in decode its tensors must be sharded, a user to a core");
    }
    require(cos.dim(-3) == users || cos.batches() == 1, "cos and sin must have a matrix for each user");
  } else {
    require(cos.dim(-2) >= x.dim(-2) && (cos.batches() == 1 || cos.batches() == x.dim(-3)),
            "cos and sin must cover the input's positions, for one head or for each");
  }
}

Argument bind_model_rotary(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  expect_angles(given, given["is_decode_mode"].flag(), x->spec.dim(-3));
  return script.run(RotaryEmbedding{.hugging_face = !given.operand(RotaryEmbedding::Rotation)}, given.operands(),
                    like(x, {.memory = given.memory()}), compute_for(RotaryEmbedding::kTraits, given, script));
}

Argument bind_fused_rotary(const Arguments& given, Script& script) {
  const TensorRef queries = given.input();
  const TensorRef keys = given.operand(RotaryEmbedding::Keys);
  expect_angles(given, true, 2 * queries->spec.dim(-3));
  require(keys->spec.dim(-3) == queries->spec.dim(-3) && keys->spec.dim(-1) == queries->spec.dim(-1),
          "the queries and keys must have the same users and head size");
  return tuple_of(script.run_all(RotaryEmbedding{.with_keys = true}, given.operands(), {like(queries), like(keys)},
                                 compute_for(RotaryEmbedding::kTraits, given, script)));
}

Argument bind_rotate_half(const Arguments& given, Script& script) {
  const TensorRef x = given["input"].tensor();
  const int last = axis_of(x->spec.shape, -1);
  const int64_t width = x->spec.dim(-1);
  require(x->spec.tiled() && width % (2 * kTileSide) == 0, "each half of a row must be whole tiles");
  script.approximate("its one launch, on one core, is timed as slices, a negation and a concat");
  const TensorRef negated = script.call("neg", {slice_along(script, x, last, width / 2, width)});
  return call_with(script, "concat", {list_of({negated, slice_along(script, x, last, 0, width / 2)}), int64_t{last}},
                   {{"memory_config", given.memory().value_or(x->spec.memory)}});
}

}  // namespace

std::vector<Signature> signatures(const RotaryEmbedding& /*op*/) {
  const Parameter input = positional("input_tensor").of(RotaryEmbedding::Input);
  const Parameter cos = positional("cos_cache").of(RotaryEmbedding::Cos);
  const Parameter sin = positional("sin_cache").of(RotaryEmbedding::Sin);
  const Parameter matrix = positional("trans_mat").of(RotaryEmbedding::Rotation);
  const Parameter decode = keyword("is_decode_mode", false);
  return {{"experimental.rotary_embedding",
           "experimental/transformer/rotary_embedding/rotary_embedding.hpp",
           {input, cos, sin, either("token_index", None()), memory_config(), compute_config()},
           bind_rotary},
          {"experimental.rotary_embedding_hf",
           "",
           {input, cos, sin, decode, memory_config(), compute_config()},
           bind_model_rotary},
          {"experimental.rotary_embedding_llama",
           "",
           {input, cos, sin, matrix, decode, memory_config(), compute_config()},
           bind_model_rotary},
          {"experimental.rotary_embedding_llama_fused_qk",
           "",
           {positional("q_input_tensor").of(RotaryEmbedding::Input),
            positional("k_input_tensor").of(RotaryEmbedding::Keys), cos, sin, matrix, compute_config()},
           bind_fused_rotary},
          {"experimental.rotate_half", "", {positional("input"), memory_config()}, bind_rotate_half}};
}

Invocation invocation(const RotaryEmbedding& params, const Site& site) {
  const bool has_one_row = site.call.input(RotaryEmbedding::Cos).dim(-2) < site.call.inputs[0].dim(-2);
  Invocation rotated =
      site.with({{"token_index", only_if(has_one_row || params.token.has_value(), params.token.value_or(0))}});
  const TensorSpec& output = site.output();
  if (output.shape == output.padded_shape()) return rotated;
  const auto typed = [](const Shape& sizes) { return List{{sizes.begin(), sizes.end()}, "ttnn::Shape", "ttnn.Shape"}; };
  return {"reshape_view",
          {{"input_tensor", rotated}, {"shape", typed(output.shape)}, {"padded_shape", typed(output.padded_shape())}}};
}

}  // namespace tensim::kernels
