// ttnn.all_reduce, and experimental.all_reduce_async, which it calls.

#include "kernels/collectives/all_reduce/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_all_reduce(const Arguments& given, Script& script) {
  require(!given["math_op"] || given["math_op"].symbol() == "Sum", "math_op must be ReduceType.Sum");
  TensorRef tensor = given.input();
  for (const std::optional<int64_t> axis : axes_given(given, script))
    tensor =
        script.run(AllReduce{group_given(given, script, axis)}, {tensor}, like(tensor, {.memory = given.memory()}));
  return tensor;
}

}  // namespace

std::vector<Signature> signatures(const AllReduce& /*op*/) {
  return {{"all_reduce", "ccl/all_reduce/all_reduce.hpp",
           with_unused({positional("input_tensor").of(AllReduce::Input), keyword("cluster_axis", None()), cpp_filler(),
                        memory_config(), keyword("num_links", None()), keyword("topology", None())},
                       {"subdevice_id"}),
           bind_all_reduce},
          {"experimental.all_reduce_async", "",
           with_unused({positional("input_tensor").of(AllReduce::Input), either("cluster_axis", None()),
                        either("mesh_device", None()), either("barrier_semaphores", None()),
                        either("rs_global_semaphores", None()), either("ag_global_semaphores", None()),
                        either("math_op", None()), memory_config(), keyword("num_links", None()),
                        keyword("topology", topology_of({.ring = false}))},
                       {"num_devices", "subdevice_id"}),
           bind_all_reduce}};
}

Invocation invocation(const AllReduce& params, const Site& site) {
  const ChipGroup& group = params.group;
  return site.with({{"cluster_axis", group.axis}, {"num_links", group.links}, {"topology", topology_of(group)}});
}

}  // namespace tensim::kernels
