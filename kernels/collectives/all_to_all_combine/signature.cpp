// ttnn.all_to_all_combine, and experimental.selective_reduce_combine.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "kernels/collectives/collective_calls.h"

namespace tensim::kernels {
namespace {

Argument bind_combine(const Arguments& given, Script& script) {
  const TensorRef metadata = given.operand(AllToAllCombine::Metadata);
  const TensorRef mapping = given.operand(AllToAllCombine::Mapping);
  const Shape& input = given.input()->spec.shape;
  const Shape& indices = metadata->spec.shape;
  expect_rank("the input", input, 4);
  expect_rank("the metadata", indices, 4);
  const ChipGroup group = group_given(given, script);
  const bool is_summed = given["local_reduce"].flag();
  const int64_t local_experts = experts_on_each(mapping->spec.shape, group.mesh);
  if (input[0] != (is_summed ? 1 : local_experts) || input[1] * input[2] != volume(indices) / indices[3])
    expect_shape("the input", input, {is_summed ? 1 : local_experts, indices[1], indices[2], input[3]});
  const auto along = static_cast<int>(given["output_shard_dim"].optional_integer().value_or(1));
  require(along == 1 || along == 2, "output_shard_dim must be 1 or 2");
  const Shape shape =
      exchanged_shape(Shape{indices[3], indices[1], indices[2], input[3]}, group.mesh, group.axis, along, std::nullopt);
  const Given buffer = given["output_tensor"];
  if (buffer) expect_shape("the output tensor", buffer.tensor()->spec.shape, shape);
  const TensorSpec output = like(given.input(), {.shape = shape, .memory = memory_given(given, buffer)});

  AllToAllCombine params{group, even_routing(group, indices[3]),
                         is_summed ? ExpertRows::OneSum : ExpertRows::EveryToken};
  script.load_kernels(call_on(params, given.operands(), {output}));
  params.routing.holders =
      busiest_holders(group, script.known_values(metadata), script.known_values(mapping), /*is_gathered=*/true);
  return into_output(script, script.run(params, given.operands(), output), buffer);
}

Argument bind_selective_combine(const Arguments& given, Script& script) {
  const ChipGroup group = group_given(given, script);
  const int64_t choices = given["select_experts_k"].positive();
  const Shape all{choices, given["batch_size"].positive() * given["seq_size"].positive(),
                  given["hidden_size"].positive()};
  const Given buffer = given["output_tensor"];
  const TensorSpec output{exchanged_shape(all, group.mesh, group.axis, 1, std::nullopt), DataType::BFloat16,
                          Layout::RowMajor, memory_given(given, buffer).value_or(MemoryConfig())};
  const AllToAllCombine params{group, even_routing(group, choices), ExpertRows::Packed};
  return into_output(script, script.run(params, given.operands(), output), buffer);
}

}  // namespace

std::vector<Signature> signatures(const AllToAllCombine& /*op*/) {
  return {
      {"all_to_all_combine", "",
       with_unused({positional("input_tensor").of(AllToAllCombine::Input),
                    positional("expert_metadata_tensor").of(AllToAllCombine::Metadata),
                    positional("expert_mapping_tensor").of(AllToAllCombine::Mapping), keyword("local_reduce", false),
                    keyword("output_shard_dim", 1), keyword("cluster_axis", None()), memory_config(),
                    keyword("output_tensor", None()).of(AllToAllCombine::Output), keyword("num_links", None()),
                    keyword("topology", None())},
                   {"subdevice_id"}),
       bind_combine},
      {"experimental.selective_reduce_combine", "",
       with_unused({positional("dense_input_tensor").of(AllToAllCombine::Input),
                    positional("dense_activations_tensor").of(AllToAllCombine::Metadata),
                    positional("dense_token_maps_tensor").of(AllToAllCombine::Mapping),
                    positional("dense_token_counts_tensor"), either("hidden_size"), either("batch_size"),
                    either("seq_size"), either("select_experts_k"), either("cluster_axis"), either("topology", None()),
                    either("num_links", None()), either("token_parallel_core_dim", None()),
                    either("data_parallel_core_dim", None()), either("worker_cores", None()),
                    either("mux_core_range_set", None()), memory_config(), keyword("output_tensor", None())},
                   {"optional_cross_device_semaphore"}),
       bind_selective_combine}};
}

Invocation invocation(const AllToAllCombine& /*params*/, const Site& /*site*/) {
  throw Error("no code is generated for a combine of tokens");
}

}  // namespace tensim::kernels
