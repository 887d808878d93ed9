// ttnn.experimental.moe_compute and moe_gpt, and topk_router_gpt, which chooses their experts.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/moe_compute/op.h"
#include "kernels/core/shardings.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kWordsAligned = 4;  // Of 32 bits, in L1.

struct ExpertSizes {
  int64_t tokens;
  int64_t hidden;
  int64_t experts;  // Of a chip.
};

ExpertSizes sizes_given(const Arguments& given) {
  const TensorSpec& input = given.input()->spec;
  const TensorSpec& indices = given.operand(MoeCompute::Indices)->spec;
  const Shape& down = given.operand(MoeCompute::Down)->spec.shape;
  expect_rank("the gate and up weights", given.operand(MoeCompute::GateAndUp)->spec.shape, 6);
  expect_rank("the down weights", down, 6);
  const int64_t tokens = input.volume() / input.dim(-1);
  if (indices.volume() != tokens * indices.dim(-1))
    throw Error("the indices are {}, and need a row for each of {} tokens", to_string(indices.shape), tokens);
  expect_shape("the scores", given.operand(MoeCompute::Scores)->spec.shape, indices.shape);
  require(input.dim(-1) % kTileSide == 0, "the hidden size must be whole tiles");
  return {tokens, input.dim(-1), down[2]};
}

// Each expert's count of tokens, a record for each token, each expert's list of tokens, and two chunks on every core.
std::vector<TensorSpec> working_tensors(const ExpertSizes& sizes, int64_t records, GridSize grid) {
  const auto words = [](int64_t rows, int64_t width) {
    return TensorSpec{{rows, width}, DataType::UInt32, Layout::RowMajor, kInL1};
  };
  const ShardSpec shards{first_cores(grid.cores(), grid), 2 * kTileSide, sizes.hidden};
  return {words(1, round_up(sizes.experts, kWordsAligned)),
          words(1, records * round_up(2 * sizes.experts + 1, kWordsAligned)),
          words(sizes.experts, (sizes.tokens + 1) * kWordsAligned),
          {{grid.cores(), 2, kTileSide, sizes.hidden},
           DataType::BFloat16,
           Layout::RowMajor,
           {BufferType::L1, MemoryLayout::HeightSharded, shards}}};
}

const ComputeConfig kExpertCompute{.fidelity = MathFidelity::LoFi, .approximate = true};

Argument bind_moe_gpt(const Arguments& given, Script& script) {
  const ExpertSizes sizes = sizes_given(given);
  require(given["hidden_size"].integer() == sizes.hidden, "hidden_size must be the width of the input");
  script.approximate("its SwiGLU is timed as a SiLU");
  std::vector<TensorSpec> outputs = working_tensors(sizes, sizes.tokens + 1, script.board().grid);
  outputs.insert(outputs.end() - 1, with_layout(outputs.back(), Layout::Tile));
  const MoeCompute params{.experts = {.intermediate = sizes.hidden, .has_bias = true, .is_gpt = true}};
  const std::vector<TensorRef> results = script.run_all(params, given.operands(), outputs, kExpertCompute);
  return List{{results.begin(), results.end()}};
}

// TTNN's fourth and fifth results are one buffer in two layouts. Here both are the row-major one.
Argument bind_moe_compute(const Arguments& given, Script& script) {
  const ExpertSizes sizes = sizes_given(given);
  require(given["num_shared_experts_per_device"].optional_integer().value_or(0) == 0,
          "shared experts are not modelled");
  const std::string_view activation = given["activation_type"].symbol();
  if (activation == "SWIGLU" || activation == "CLAMPED_SILU") script.approximate("its SwiGLU is timed as a SiLU");
  MoeCompute params{.experts = {.intermediate = given["intermediate_size"].positive(),
                                .has_bias = given["has_bias"].flag(),
                                .activation = activation == "GELU" ? UnaryFunction::Gelu : UnaryFunction::Silu}};
  std::vector<TensorSpec> outputs = working_tensors(sizes, sizes.tokens, script.board().grid);
  const Given buffer = given["optional_output_tensor"];
  const bool combines = !given["compute_only"].flag();
  if (combines) {
    const MeshShape mesh = script.device().mesh;
    if (mesh.size(axis_given(given, mesh)) > 1) params.group = group_given(given, script);
    params.experts.writes_rows = params.group.chips() == 1;
    const Shape all{given.operand(MoeCompute::Indices)->spec.dim(-1), sizes.tokens, sizes.hidden};
    outputs.push_back(
        {exchanged_shape(all, params.group.mesh, params.group.axis, 1, std::nullopt), DataType::BFloat16,
         Layout::RowMajor,
         buffer ? buffer.tensor()->spec.memory : given["output_memory_config"].memory().value_or(kInDram)});
  }
  ComputeConfig compute = kExpertCompute;
  compute.fp32_dest_acc = given["fp32_dest_acc_en"].flag();
  for (const auto& [name, fidelity] : named_fidelities()) {
    if (given["math_fidelity"].symbol() == name) compute.fidelity = fidelity;
  }
  std::vector<TensorRef> results = script.run_all(params, given.operands(), outputs, compute);
  if (combines) results.back() = into_output(script, results.back(), buffer);
  results.insert(results.begin() + 3, TensorRef(results[3]));
  return List{{results.begin(), results.end()}};
}

// The k largest of a linear layer's results, and a softmax over those.
Argument bind_router(const Arguments& given, Script& script) {
  const TensorRef weight = given["weight_tensor"].tensor();
  const TensorRef input = given["input_tensor"].tensor();
  const int64_t experts = given["num_experts"].integer();
  require(experts == 128 && input->spec.rows() <= kTileSide, "it takes at most 32 tokens, and 128 experts");
  expect_shape("the weight", weight->spec.shape, {input->spec.dim(-1), experts});
  script.approximate("the fused router is timed as a matmul, an add, a top-k, a softmax and two untilizes");
  const std::vector<NamedArgument> in_l1{{"memory_config", kInL1}};
  const Argument product = bind_call("matmul", {input, weight}, in_l1, script);
  const Argument logits = bind_call("add", {product, given["bias_tensor"].value()}, in_l1, script);
  const Argument largest = bind_call("topk", {logits, given["k"].positive()}, {}, script);
  const std::vector<Argument>& found = largest.as<List>()->items;
  const TensorRef shares = script.call("softmax", {found[0]});
  return List{.items = {script.call("to_layout", {found[1], Layout::RowMajor}),
                        script.call("to_layout", {shares, Layout::RowMajor})},
              .python_type = "tuple"};
}

}  // namespace

std::vector<Signature> signatures(const MoeCompute& /*op*/) {
  return {
      {"experimental.moe_compute", "",
       with_unused({positional("tilize_input_tensor").of(MoeCompute::Input),
                    positional("tilize_expert_indices_tensor").of(MoeCompute::Indices),
                    positional("tilize_expert_scores_tensor").of(MoeCompute::Scores),
                    positional("tilize_expert_mapping_tensor").of(MoeCompute::Mapping),
                    positional("matmul_w0_w1_tensor").of(MoeCompute::GateAndUp),
                    positional("matmul_w2_tensor").of(MoeCompute::Down), keyword("intermediate_size"),
                    keyword("has_bias", false), keyword("cluster_axis", None()), keyword("topology", None()),
                    keyword("num_links", None()), keyword("output_memory_config", None()),
                    keyword("optional_output_tensor", None()), keyword("activation_type", None()),
                    keyword("compute_only", false), keyword("num_shared_experts_per_device", None()),
                    keyword("math_fidelity", None()), keyword("fp32_dest_acc_en", false)},
                   {"layer_id", "output_height_shard_dim", "mux_core_range_set", "optional_cross_device_semaphore",
                    "activation_limit"}),
       bind_moe_compute},
      {"experimental.moe_gpt", "",
       with_unused({positional("input_tensor").of(MoeCompute::Input), keyword("expert_indices").of(MoeCompute::Indices),
                    keyword("expert_scores").of(MoeCompute::Scores), keyword("expert_mapping").of(MoeCompute::Mapping),
                    keyword("w0_w1_tensor").of(MoeCompute::GateAndUp), keyword("w2_tensor").of(MoeCompute::Down),
                    keyword("hidden_size", 2880)},
                   {"output_height_shard_dim", "output_width_shard_dim", "cluster_axis"}),
       bind_moe_gpt},
      {"experimental.topk_router_gpt",
       "",
       {positional("input_tensor"), keyword("weight_tensor"), keyword("bias_tensor"), keyword("k", 4),
        keyword("num_experts", 128)},
       bind_router}};
}

Invocation invocation(const MoeCompute& /*params*/, const Site& /*site*/) {
  throw Error("no code is generated for fused experts");
}

}  // namespace tensim::kernels
