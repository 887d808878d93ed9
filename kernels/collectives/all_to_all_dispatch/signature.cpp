// ttnn.all_to_all_dispatch, and experimental.all_to_all_dispatch_metadata.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "kernels/collectives/collective_calls.h"

namespace tensim::kernels {
namespace {

AllToAllDispatch dispatch_given(const Arguments& given, const Script& script) {
  const Shape& tokens = given.input()->spec.shape;
  const Shape& indices = given.operand(AllToAllDispatch::Indices)->spec.shape;
  expect_rank("the tokens", tokens, 4);
  expect_rank("the indices", indices, 4);
  expect_shape("the indices", indices, {tokens[0], tokens[1], tokens[2], indices[3]});
  const ChipGroup group = group_given(given, script);
  return {group, even_routing(group, indices[3])};
}

Argument run_dispatch(const Arguments& given, Script& script, AllToAllDispatch params,
                      std::vector<TensorSpec> outputs) {
  const std::vector<Given> buffers = given["output_tensors"].items();
  if (!buffers.empty() && buffers.size() != outputs.size())
    given["output_tensors"].refuse(fmt::format("a list of {} tensors", outputs.size()));
  for (size_t index = 0; index < buffers.size(); ++index) outputs[index].memory = buffers[index].tensor()->spec.memory;
  script.load_kernels(call_on(params, given.operands(), outputs));
  params.routing.holders =
      busiest_holders(params.group, script.known_values(given.operand(AllToAllDispatch::Indices)),
                      script.known_values(given.operand(AllToAllDispatch::Mapping)), /*is_gathered=*/false);
  std::vector<TensorRef> results = script.run_all(params, given.operands(), outputs);
  for (size_t index = 0; index < buffers.size(); ++index)
    results[index] = into_output(script, results[index], buffers[index]);
  return List{{results.begin(), results.end()}};
}

Argument bind_dispatch(const Arguments& given, Script& script) {
  const AllToAllDispatch params = dispatch_given(given, script);
  experts_on_each(given.operand(AllToAllDispatch::Mapping)->spec.shape, params.group.mesh);
  const TensorSpec& input = given.input()->spec;
  require(input.dim(1) == 1, "the tokens must be [batch, 1, sequence, hidden]");
  const int64_t along = given["output_concat_dim"].optional_integer().value_or(1);
  require(along == 1 || along == 2, "output_concat_dim must be 1 or 2");
  Shape shape{1, input.dim(0), input.dim(2), input.dim(3)};
  shape[along] *= params.group.chips();
  const TensorSpec tokens = like(given.input(), {.shape = shape, .memory = given.memory()});
  shape.back() = params.routing.choices;
  return run_dispatch(given, script, params, {tokens, {shape, DataType::UInt16, Layout::RowMajor, tokens.memory}});
}

Argument bind_dispatch_with_scores(const Arguments& given, Script& script) {
  AllToAllDispatch params = dispatch_given(given, script);
  expect_shape("the scores", given.operand(AllToAllDispatch::Scores)->spec.shape,
               given.operand(AllToAllDispatch::Indices)->spec.shape);
  expect_rank("the expert mapping", given.operand(AllToAllDispatch::Mapping)->spec.shape, 2);
  require(given["shared_expert_ids"].items().empty(), "shared experts are not modelled");
  params.is_persistent = given["cross_device_semaphore"] && given["output_tensors"];
  if (given["worker_mode"] || given["dispatch_algorithm"])
    script.approximate("it is timed with one worker for each link, and multicasts by the shorter way");

  const Given place = given["drain_sync_tilizer_core"];
  const Shape at = place ? place.integers(2) : Shape{0, 0};
  require(std::ranges::min(at) >= 0, "drain_sync_tilizer_core must be a core of the grid");
  const LogicalCore drain{static_cast<int>(at[0]), static_cast<int>(at[1])};
  const TensorSpec& input = given.input()->spec;
  const int64_t tokens = input.volume() / input.dim(-1) * params.group.chips();
  const int64_t choices = params.routing.choices;
  const MemoryConfig on_drain{BufferType::L1, MemoryLayout::HeightSharded,
                              ShardSpec{{{drain, drain}}, tokens, choices}};
  return run_dispatch(given, script, params,
                      {{{1, tokens, input.dim(-1)}, input.dtype, input.layout},
                       {{1, tokens, choices}, DataType::UInt16, Layout::RowMajor, on_drain},
                       {{1, tokens, choices}, DataType::BFloat16, Layout::RowMajor, on_drain}});
}

}  // namespace

std::vector<Signature> signatures(const AllToAllDispatch& /*op*/) {
  const Parameter input = positional("input_tensor").of(AllToAllDispatch::Input);
  const Parameter indices = positional("expert_indices_tensor").of(AllToAllDispatch::Indices);
  const Parameter mapping = positional("expert_mapping_tensor").of(AllToAllDispatch::Mapping);
  return {{"all_to_all_dispatch", "",
           with_unused({input, indices, mapping, keyword("cluster_axis", None()), keyword("output_tensors", None()),
                        keyword("num_links", None()), keyword("topology", None()), memory_config(),
                        keyword("output_concat_dim", 1)},
                       {"subdevice_id"}),
           bind_dispatch},
          {"experimental.all_to_all_dispatch_metadata", "",
           with_unused({input, indices, positional("expert_scores_tensor").of(AllToAllDispatch::Scores), mapping,
                        keyword("shared_expert_ids", None()), keyword("cluster_axis", None()),
                        keyword("output_tensors", None()), keyword("num_links", None()),
                        keyword("drain_sync_tilizer_core", None()), keyword("worker_mode", None()),
                        keyword("dispatch_algorithm", None()), keyword("cross_device_semaphore", None())},
                       {"worker_core_range_set", "mux_core_range_set"}),
           bind_dispatch_with_scores}};
}

Invocation invocation(const AllToAllDispatch& /*params*/, const Site& /*site*/) {
  throw Error("no code is generated for a dispatch of tokens");
}

}  // namespace tensim::kernels
