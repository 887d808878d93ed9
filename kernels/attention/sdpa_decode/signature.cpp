// ttnn.transformer.scaled_dot_product_attention_decode, and its paged form.

#include <algorithm>

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"

namespace tensim::kernels {
namespace {

Argument bind_decode(const Arguments& given, Script& script) {
  std::vector<TensorRef> operands = given.operands();
  expect_plain_indices({given.operand(SdpaDecode::Positions), given.operand(SdpaDecode::PageTable)});
  SdpaDecode params{.scale = given["scale"].optional_number(),
                    .paged = given.operand(SdpaDecode::PageTable) != nullptr,
                    .causal = given["is_causal"].flag(),
                    .sliding_window = given["sliding_window_size"].optional_integer()};
  if (const Shape positions = given["cur_pos"].integers(); !positions.empty()) {
    operands[static_cast<size_t>(SdpaDecode::Positions)] = script.numbers(positions, given.input());
    params.position = std::ranges::max(positions);
    if (std::ranges::min(positions) != params.position)
      script.approximate("every user is timed at the furthest position");
  }
  if (const Given config = given["program_config"]) {
    params.k_chunk = config["k_chunk_size"].integer();
    params.max_cores_per_head = config["max_cores_per_head_batch"].integer();
    params.grid = config["compute_with_storage_grid_size"].grid();
    params.approximate_exp = !config["exp_approx_mode"] || config["exp_approx_mode"].flag();
  }
  require(!params.causal || !given.operand(SdpaDecode::Mask), "causal attention takes no mask");
  const Shape shape = attention_shape(shapes_of(operands),
                                      params.paged ? AttentionForm::PagedDecode : AttentionForm::Decode, std::nullopt);
  return script.run(params, operands,
                    like(given.input(), {.shape = shape, .memory = given.memory().value_or(MemoryConfig())}),
                    compute_for(SdpaDecode::kTraits, given, script));
}

Signature decode_signature(bool paged) {
  std::vector parameters = {positional("input_tensor_q").of(SdpaDecode::Query),
                            positional("input_tensor_k").of(SdpaDecode::Key),
                            positional("input_tensor_v").of(SdpaDecode::Value),
                            keyword("is_causal", true),
                            keyword("attn_mask", None()).of(SdpaDecode::Mask),
                            paged ? keyword("cur_pos", List()).in_python() : keyword("cur_pos", List()),
                            keyword("cur_pos_tensor", None()).of(SdpaDecode::Positions),
                            keyword("attention_sink", None()).of(SdpaDecode::Sink),
                            keyword("scale", None()),
                            keyword("sliding_window_size", None()),
                            memory_config(),
                            keyword("program_config", None()),
                            compute_config()};
  if (paged) parameters.insert(parameters.begin() + 3, positional("page_table_tensor").of(SdpaDecode::PageTable));
  return {fmt::format("transformer.{}scaled_dot_product_attention_decode", paged ? "paged_" : ""),
          "transformer/sdpa_decode/sdpa_decode.hpp", parameters, bind_decode};
}

}  // namespace

std::vector<Signature> signatures(const SdpaDecode& /*op*/) {
  return {decode_signature(false), decode_signature(true)};
}

Invocation invocation(const SdpaDecode& params, const Site& site) {
  return site.with(
      {{"is_causal", params.causal}, {"scale", params.scale}, {"sliding_window_size", params.sliding_window}});
}

}  // namespace tensim::kernels
