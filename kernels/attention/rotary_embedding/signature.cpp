// ttnn.experimental.rotary_embedding. Its result counts its padding as rows.

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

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

}  // namespace

std::vector<Signature> signatures(const RotaryEmbedding& /*op*/) {
  return {{"experimental.rotary_embedding",
           "experimental/transformer/rotary_embedding/rotary_embedding.hpp",
           {positional("input_tensor").of(RotaryEmbedding::Input), positional("cos_cache").of(RotaryEmbedding::Cos),
            positional("sin_cache").of(RotaryEmbedding::Sin), either("token_index", None()), memory_config(),
            compute_config()},
           bind_rotary}};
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
