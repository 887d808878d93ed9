// ttnn.transformer.scaled_dot_product_attention_decode, and its paged and latent forms.

#include <algorithm>
#include <bit>

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/attention/sdpa_decode/split.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"

namespace tensim::kernels {
namespace {

void expect_cores_and_chunks(const SdpaDecode& params, const Call& call, const sim::Board& board) {
  const DecodeSplit split(params, call, board);
  require(split.grid.cores() <= board.grid.cores(), "its grid must be no larger than the chip's");
  require(split.users <= split.grid.cores(), "it needs a core for each user");
  if (split.cores_per_head > kMostCoresPerHead) {
    throw Error("would give a head {} cores, and the limit is {}. Pass a program_config.", split.cores_per_head,
                kMostCoresPerHead);
  }
  if (params.k_chunk > 0) {
    require(params.k_chunk >= kTileSide && std::has_single_bit(static_cast<uint64_t>(params.k_chunk)),
            "k_chunk_size must be a power of two, and at least 32");
  } else {
    require(params.paged || call.input(SdpaDecode::Key).dim(-2) % kTileSide == 0,
            "the cache's length must be a multiple of 32");
  }
}

Argument bind_decode(bool paged, bool latent, const Arguments& given, Script& script) {
  std::vector<TensorRef> operands = given.operands();
  expect_unset(given, {"share_cache"});
  if (paged && !given.operand(SdpaDecode::PageTable)) given["page_table_tensor"].refuse("a ttnn.Tensor");
  expect_plain_indices({given.operand(SdpaDecode::Positions), given.operand(SdpaDecode::PageTable)});
  SdpaDecode params{.scale = given["scale"].optional_number(),
                    .paged = paged,
                    .grid = script.board().grid,
                    .causal = given["is_causal"].flag(),
                    .sliding_window = given["sliding_window_size"].optional_integer(),
                    .latent = !given.operand(SdpaDecode::Value)};
  if (params.latent) operands[static_cast<size_t>(SdpaDecode::Value)] = given.operand(SdpaDecode::Key);
  if (const Shape positions = given["cur_pos"] ? given["cur_pos"].integers() : Shape(); !positions.empty()) {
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
  } else {
    params = with_default_config(params);
  }
  require(!params.causal || !given.operand(SdpaDecode::Mask), "causal attention takes no mask");
  Shape shape =
      attention_shape(shapes_of(operands), paged ? AttentionForm::PagedDecode : AttentionForm::Decode, std::nullopt);
  if (latent) shape = with_latent_width(shape, given["head_dim_v"].positive());
  const TensorSpec output = like(given.input(), {.shape = shape, .memory = given.memory().value_or(MemoryConfig())});
  expect_cores_and_chunks(params, call_on(params, operands, {output}), script.board());
  return script.run(params, operands, output, compute_for(SdpaDecode::kTraits, given, script));
}

Signature decode_signature(bool paged, bool latent) {
  const auto needed_unless_latent = [&](const char* name) {
    return latent ? positional(name, None()) : positional(name);
  };
  std::vector parameters = {positional("input_tensor_q").of(SdpaDecode::Query),
                            positional("input_tensor_k").of(SdpaDecode::Key),
                            needed_unless_latent("input_tensor_v").of(SdpaDecode::Value)};
  if (latent) parameters.push_back(positional("head_dim_v", None()));
  if (paged) parameters.push_back(needed_unless_latent("page_table_tensor").of(SdpaDecode::PageTable));
  parameters.insert(parameters.end(), {keyword("is_causal", true), keyword("attn_mask", None()).of(SdpaDecode::Mask)});
  if (!paged || !latent) parameters.push_back(paged ? python_keyword("cur_pos", List()) : keyword("cur_pos", List()));
  parameters.insert(parameters.end(), {keyword("cur_pos_tensor", None()).of(SdpaDecode::Positions),
                                       keyword("attention_sink", None()).of(SdpaDecode::Sink), keyword("scale", None()),
                                       keyword("sliding_window_size", None()), memory_config(),
                                       keyword("program_config", None()), compute_config()});
  if (!paged && !latent) parameters.push_back(python_keyword("share_cache"));
  return {fmt::format("transformer.{}{}_attention_decode", paged ? "paged_" : "",
                      latent ? "flash_multi_latent" : "scaled_dot_product"),
          "transformer/sdpa_decode/sdpa_decode.hpp", parameters, std::bind_front(bind_decode, paged, latent)};
}

}  // namespace

std::vector<Signature> signatures(const SdpaDecode& /*op*/) {
  return {decode_signature(false, false), decode_signature(true, false), decode_signature(false, true),
          decode_signature(true, true)};
}

Invocation invocation(const SdpaDecode& params, const Site& site) {
  const SdpaDecode chosen = with_config_that_runs(params, site.call, site.board);
  const Record config{{"ttnn.SDPAProgramConfig", "ttnn::operations::transformer::SDPAProgramConfig"},
                      {{"compute_with_storage_grid_size", chosen.grid.value_or(site.board.grid)},
                       {"q_chunk_size", kTileSide},
                       {"k_chunk_size", chosen.k_chunk}},
                      "SDPA"};
  std::vector<NamedArgument> arguments = {{"is_causal", params.causal},
                                          {"scale", params.scale},
                                          {"sliding_window_size", params.sliding_window},
                                          {"program_config", only_if(chosen.grid.has_value(), config)}};
  if (params.latent)
    arguments.insert(arguments.end(), {{"input_tensor_v", None()}, {"head_dim_v", site.output().dim(-1)}});
  return site.with(arguments);
}

}  // namespace tensim::kernels
