// ttnn.moe_expert_token_remap.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/moe_expert_token_remap/op.h"

namespace tensim::kernels {
namespace {

Argument bind_token_remap(const Arguments& given, Script& script) {
  const TensorSpec& scores = given.input()->spec;
  const Shape& mapping = given.operand(MoeExpertTokenRemap::Mapping)->spec.shape;
  const Shape& indices = given.operand(MoeExpertTokenRemap::Metadata)->spec.shape;
  const MeshShape mesh = script.device().mesh;
  const int64_t local_experts = experts_on_each(mapping, mesh);
  expect_rank("the metadata", indices, 4);
  expect_shape("the metadata", indices, {1, indices[1], indices[2], indices[3]});
  expect_shape("the scores", scores.shape, {1, indices[1], indices[2], experts_in(mapping)});
  const int64_t tokens = indices[1] * indices[2];
  const int64_t run = given["reduction_size"].positive();
  if (tokens % run != 0) throw Error("reduction_size is {}, which does not divide the {} tokens", run, tokens);

  const Given kept = given["optional_output_mapping_tensor"];
  const Given mask = given["optional_output_reduced_tensor"];
  const auto output = [&](Shape shape, DataType dtype, const Given& buffer) {
    return TensorSpec{std::move(shape), dtype, Layout::RowMajor, memory_given(given, buffer).value_or(MemoryConfig())};
  };
  const std::vector<TensorRef> results =
      script.run_all(MoeExpertTokenRemap{{mesh}}, given.operands(),
                     {output({1, indices[1], indices[2], local_experts}, scores.dtype, kept),
                      output({1, 1, tokens / run, local_experts}, DataType::UInt16, mask)});
  return List{{into_output(script, results[0], kept), into_output(script, results[1], mask)}};
}

}  // namespace

std::vector<Signature> signatures(const MoeExpertTokenRemap& /*op*/) {
  return {{"moe_expert_token_remap",
           "",
           {positional("topk_tensor").of(MoeExpertTokenRemap::Scores),
            positional("expert_mapping_tensor").of(MoeExpertTokenRemap::Mapping),
            positional("expert_metadata_tensor").of(MoeExpertTokenRemap::Metadata), memory_config(),
            keyword("optional_output_mapping_tensor", None()), keyword("optional_output_reduced_tensor", None()),
            keyword("reduction_size", 16)},
           bind_token_remap}};
}

Invocation invocation(const MoeExpertTokenRemap& /*params*/, const Site& /*site*/) {
  throw Error("no code is generated for a remap of tokens");
}

}  // namespace tensim::kernels
