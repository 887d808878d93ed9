// ttnn.transformer.scaled_dot_product_attention.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_attention(const Arguments& given, Script& script) {
  const TensorRef mask = given.operand(Sdpa::Mask);
  Sdpa params{.causal = given["is_causal"].flag(),
              .scale = given["scale"].optional_number(),
              .sliding_window = given["sliding_window_size"].optional_integer()};
  if (const Given config = given["program_config"]) {
    params.q_chunk = config["q_chunk_size"].integer();
    params.k_chunk = config["k_chunk_size"].integer();
    params.grid = config["compute_with_storage_grid_size"].grid();
    params.approximate_exp = !config["exp_approx_mode"] || config["exp_approx_mode"].flag();
  }
  require(!params.causal || !mask, "causal attention takes no mask");
  const Shape shape = attention_shape(shapes_of(given.operands()), AttentionForm::Prefill,
                                      mask ? std::optional<ShapeRef>(mask->spec.shape) : std::nullopt);
  return script.run(params, given.operands(),
                    like(given.input(), {.shape = shape, .memory = given.memory().value_or(MemoryConfig())}),
                    compute_for(Sdpa::kTraits, given, script));
}

}  // namespace

std::vector<Signature> signatures(const Sdpa& /*op*/) {
  return {
      {"transformer.scaled_dot_product_attention",
       "transformer/sdpa/sdpa.hpp",
       {positional("input_tensor_q").of(Sdpa::Query), positional("input_tensor_k").of(Sdpa::Key),
        positional("input_tensor_v").of(Sdpa::Value), keyword("attn_mask", None()).of(Sdpa::Mask),
        keyword("is_causal", true), keyword("scale", None()), keyword("sliding_window_size", None()), memory_config(),
        keyword("program_config", None()), compute_config(), keyword("attention_sink", None()).of(Sdpa::Sink)},
       bind_attention}};
}

Invocation invocation(const Sdpa& params, const Site& site) {
  const Record config{{"ttnn.SDPAProgramConfig", "ttnn::operations::transformer::SDPAProgramConfig"},
                      {{"compute_with_storage_grid_size", params.grid.value_or(site.board.grid)},
                       {"q_chunk_size", params.q_chunk},
                       {"k_chunk_size", params.k_chunk},
                       {"exp_approx_mode", params.approximate_exp}},
                      "SDPA"};
  return site.with({{"is_causal", params.causal},
                    {"scale", params.scale},
                    {"sliding_window_size", params.sliding_window},
                    {"program_config", config}});
}

}  // namespace tensim::kernels
