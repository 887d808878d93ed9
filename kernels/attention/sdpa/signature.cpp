// ttnn.transformer.scaled_dot_product_attention, and its chunked, latent and joint forms.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"

namespace tensim::kernels {
namespace {

Sdpa given_attention(const Arguments& given) {
  Sdpa params{.causal = given["is_causal"].flag(),
              .scale = given["scale"].optional_number(),
              .sliding_window = given["sliding_window_size"].optional_integer()};
  if (const Given config = given["program_config"]) {
    params.q_chunk = config["q_chunk_size"].integer();
    params.k_chunk = config["k_chunk_size"].integer();
    params.grid = config["compute_with_storage_grid_size"].grid();
    params.approximate_exp = !config["exp_approx_mode"] || config["exp_approx_mode"].flag();
  }
  return params;
}

// The latent forms take the values' width where the others take the values.
Argument bind_attention(const Arguments& given, Script& script) {
  std::vector<TensorRef> operands = given.operands();
  const auto operand = [&](Sdpa::OperandName name) -> TensorRef& { return operands[static_cast<size_t>(name)]; };
  Sdpa params = given_attention(given);
  const Given width = given["head_dim_v"];
  params.latent = static_cast<bool>(width);
  if (!operand(Sdpa::Value)) operand(Sdpa::Value) = width.is_tensor() ? width.tensor() : operand(Sdpa::Key);
  const TensorRef& mask = operand(Sdpa::Mask);
  const TensorRef& table = operand(Sdpa::PageTable);
  if (table) {
    params.causal = true;
    expect_plain_indices({table, operand(Sdpa::Positions)});
    require(table->spec.rows() >= given.input()->spec.dim(0), "the page table needs a row for each user");
    if (!operand(Sdpa::Positions)) {
      params.chunk_start = given["chunk_start_idx"].integer();
      operand(Sdpa::Positions) = script.numbers({*params.chunk_start}, table);
    }
  }
  require(!params.causal || !mask, "causal attention takes no mask");
  Shape shape = attention_shape(shapes_of(operands), table ? AttentionForm::PagedPrefill : AttentionForm::Prefill,
                                mask ? std::optional<ShapeRef>(mask->spec.shape) : std::nullopt);
  if (!given.operand(Sdpa::Value) && !width.is_tensor()) shape = with_latent_width(shape, width.positive());
  return script.run(params, operands,
                    like(given.input(), {.shape = shape, .memory = given.memory().value_or(MemoryConfig())}),
                    compute_for(Sdpa::kTraits, given, script));
}

Argument bind_joint_attention(const Arguments& given, Script& script) {
  require(given["joint_strategy"].text() == "rear", "joint_strategy must be 'rear'");
  const std::vector<ShapeRef> shapes = shapes_of(given.operands());
  std::vector<TensorSpec> outputs;
  for (const int first : {0, 3}) {
    const Shape shape = attention_shape({shapes.begin() + first, shapes.end()}, AttentionForm::Prefill, std::nullopt);
    outputs.push_back(like(given.input(), {.shape = shape, .memory = MemoryConfig()}));
  }
  for (size_t index = 0; index < 3; ++index) {
    const ShapeRef own = shapes[index];
    expect_shape("a joint tensor", shapes[index + 3], {own[0], own[1], shapes[index + 3][2], own[3]});
  }
  return tuple_of(
      script.run_all(given_attention(given), given.operands(), outputs, compute_for(Sdpa::kTraits, given, script)));
}

// Each takes a query and a key first.
Signature attention_form(const std::string& name, std::vector<Parameter> parameters) {
  parameters.insert(parameters.begin(),
                    {positional("input_tensor_q").of(Sdpa::Query), positional("input_tensor_k").of(Sdpa::Key)});
  parameters.insert(parameters.end(),
                    {keyword("scale", None()), memory_config(), keyword("program_config", None()), compute_config()});
  return {"transformer." + name, "transformer/sdpa/sdpa.hpp", parameters, bind_attention};
}

}  // namespace

std::vector<Signature> signatures(const Sdpa& /*op*/) {
  const Parameter query = positional("input_tensor_q").of(Sdpa::Query);
  const Parameter key = positional("input_tensor_k").of(Sdpa::Key);
  const Parameter value = positional("input_tensor_v").of(Sdpa::Value);
  const Parameter mask = keyword("attn_mask", None()).of(Sdpa::Mask);
  const Parameter table = positional("page_table_tensor").of(Sdpa::PageTable);
  const Parameter sink = keyword("attention_sink", None()).of(Sdpa::Sink);
  return {{"transformer.scaled_dot_product_attention",
           "transformer/sdpa/sdpa.hpp",
           {query, key, value, mask, keyword("is_causal", true), keyword("scale", None()),
            keyword("sliding_window_size", None()), memory_config(), keyword("program_config", None()),
            compute_config(), sink},
           bind_attention},
          attention_form("chunked_scaled_dot_product_attention",
                         {value, table, positional("chunk_start_idx", None()),
                          keyword("chunk_start_idx_tensor", None()).of(Sdpa::Positions),
                          keyword("sliding_window_size", None()), sink}),
          attention_form("flash_mla_prefill",
                         {positional("head_dim_v", None()), keyword("input_tensor_v", None()).of(Sdpa::Value), mask,
                          keyword("is_causal", true)}),
          attention_form("chunked_flash_mla_prefill", {positional("head_dim_v"), table, positional("chunk_start_idx")}),
          {"transformer.joint_scaled_dot_product_attention",
           "",
           {query, key, value, positional("joint_tensor_q").of(Sdpa::JointQuery),
            positional("joint_tensor_k").of(Sdpa::JointKey), positional("joint_tensor_v").of(Sdpa::JointValue),
            keyword("joint_strategy"), keyword("program_config"), keyword("scale", None()), compute_config()},
           bind_joint_attention}};
}

Invocation invocation(const Sdpa& params, const Site& site) {
  const Record config{{"ttnn.SDPAProgramConfig", "ttnn::operations::transformer::SDPAProgramConfig"},
                      {{"compute_with_storage_grid_size", params.grid.value_or(site.board.grid)},
                       {"q_chunk_size", params.q_chunk},
                       {"k_chunk_size", params.k_chunk},
                       {"exp_approx_mode", params.approximate_exp}},
                      "SDPA"};
  std::vector<NamedArgument> arguments = {{"scale", params.scale}, {"program_config", config}};
  if (!site.call.has(Sdpa::PageTable)) arguments.push_back({"is_causal", params.causal});
  if (params.latent) {
    arguments.insert(arguments.end(), {{"head_dim_v", site.output().dim(-1)},
                                       {"chunk_start_idx", first_position_in(site.operand(Sdpa::Positions))}});
  } else {
    arguments.push_back({"sliding_window_size", params.sliding_window});
  }
  return site.with(arguments);
}

}  // namespace tensim::kernels
