// ttnn.all_gather, and experimental.all_gather_async.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

TensorRef gather_along(const Arguments& given, Script& script, const AllGather& params, const Given& output) {
  TensorSpec whole = exchanged_input(given, params.group, std::nullopt, params.dim);
  if (output) whole.memory = output.tensor()->spec.memory;
  return into_output(script, script.run(params, given.operands(), whole), output);
}

Argument bind_all_gather(const Arguments& given, Script& script) {
  return gather_along(given, script, {group_given(given, script), given["dim"].axis(given.input())},
                      given["output_tensor"]);
}

// In two of its overloads, the second argument is the dimension.
Argument bind_all_gather_async(const Arguments& given, Script& script) {
  const Given second = given["persistent_output_buffer"];
  const Given dim = second && !second.is_tensor() ? second : given["dim"];
  const AllGather params{.group = group_given(given, script),
                         .dim = dim.axis(given.input()),
                         .workers = workers_given(given),
                         .is_async = true};
  return gather_along(given, script, params, second.is_tensor() ? second : given["persistent_output_tensor"]);
}

}  // namespace

std::vector<Signature> signatures(const AllGather& /*op*/) {
  return {{"all_gather", "ccl/all_gather/all_gather.hpp",
           with_unused({positional("input_tensor").of(AllGather::Input), positional("dim"),
                        keyword("cluster_axis", None()), memory_config(), keyword("num_links", None()).in_python(),
                        keyword("topology", None()).in_python(), keyword("output_tensor", None()).in_python()},
                       {"subdevice_id", "sub_core_grids", "chunks_per_sync", "num_workers_per_link",
                        "num_buffers_per_channel", "use_l1_small_for_semaphores"}),
           bind_all_gather},
          {"experimental.all_gather_async", "",
           with_unused(
               {positional("input_tensor").of(AllGather::Input), either("persistent_output_buffer", None()),
                either("dim", None()), either("multi_device_global_semaphore", None()), keyword("cluster_axis", None()),
                memory_config(), keyword("num_links", None()), keyword("topology", None()),
                keyword("num_workers_per_link", None()), keyword("persistent_output_tensor", None())},
               {"mesh_device", "subdevice_id", "barrier_semaphore", "sub_core_grids", "chunks_per_sync",
                "num_buffers_per_channel"}),
           bind_all_gather_async}};
}

// It takes its links and its topology from the fabric.
Invocation invocation(const AllGather& params, const Site& site) {
  return site.with({{"dim", params.dim}, {"cluster_axis", params.group.axis}});
}

}  // namespace tensim::kernels
