// ttnn.reduce_scatter, and experimental.reduce_scatter_minimal_async.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

TensorRef scatter_sums(const Arguments& given, Script& script, bool is_tuned, const Given& output) {
  TensorRef tensor = given.input();
  for (const std::optional<int64_t> axis : axes_given(given, script)) {
    const ReduceScatter params{.group = group_given(given, script, axis),
                               .dim = given["dim"].axis(tensor),
                               .workers = workers_given(given),
                               .is_tuned = is_tuned};
    const Shape shape =
        exchanged_shape(tensor->spec.shape, params.group.mesh, params.group.axis, params.dim, std::nullopt);
    tensor = script.run(params, {tensor}, like(tensor, {.shape = shape, .memory = memory_given(given, output)}),
                        given.compute().value_or(ComputeConfig()));
  }
  return into_output(script, tensor, output);
}

Argument bind_reduce_scatter(const Arguments& given, Script& script) {
  const bool is_tuned =
      std::ranges::any_of(std::array{"compute_kernel_config", "num_workers_per_link", "chunks_per_sync",
                                     "num_buffers_per_channel", "intermediate_memory_config"},
                          [&](const char* name) { return static_cast<bool>(given[name]); });
  return scatter_sums(given, script, is_tuned, given["output_tensor"]);
}

// Its buffers are one for partial sums, and then the output.
Argument bind_reduce_scatter_async(const Arguments& given, Script& script) {
  const std::vector<Given> buffers = given["persistent_output_buffers"].items();
  const Argument none;
  return scatter_sums(given, script, /*is_tuned=*/true, buffers.size() > 1 ? buffers[1] : Given("", none));
}

}  // namespace

std::vector<Signature> signatures(const ReduceScatter& /*op*/) {
  return {
      {"reduce_scatter", "ccl/reduce_scatter/reduce_scatter.hpp",
       with_unused({positional("input_tensor").of(ReduceScatter::Input), positional("dim"),
                    keyword("cluster_axis", None()), cpp_filler(), memory_config(), cpp_filler(), cpp_filler(),
                    keyword("num_links", None()), keyword("topology", None()), compute_config().in_python(),
                    keyword("num_workers_per_link", None()).in_python(), keyword("output_tensor", None()).in_python()},
                   {"subdevice_id", "intermediate_memory_config", "chunks_per_sync", "num_buffers_per_channel",
                    "use_l1_small_for_semaphores"}),
       bind_reduce_scatter},
      {"experimental.reduce_scatter_minimal_async", "",
       with_unused({positional("input_tensor").of(ReduceScatter::Input), either("persistent_output_buffers", None()),
                    either("dim", None()), either("multi_device_global_semaphore", None()),
                    keyword("cluster_axis", None()), memory_config(), keyword("num_links", None()),
                    keyword("topology", None()), compute_config(), keyword("num_workers_per_link", None())},
                   {"subdevice_id", "barrier_semaphore", "intermediate_memory_config", "chunks_per_sync",
                    "num_buffers_per_channel"}),
       bind_reduce_scatter_async}};
}

Invocation invocation(const ReduceScatter& params, const Site& site) {
  const ChipGroup& group = params.group;
  return site.with({{"dim", params.dim},
                    {"cluster_axis", group.axis},
                    {"num_links", group.links},
                    {"topology", topology_of(group)}});
}

}  // namespace tensim::kernels
