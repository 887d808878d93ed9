// ttnn.all_reduce.

#include "kernels/collectives/all_reduce/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_all_reduce(const Arguments& given, Script& script) {
  return script.run(AllReduce{group_given(given, script)}, given.operands(),
                    like(given.input(), {.memory = given.memory()}));
}

}  // namespace

std::vector<Signature> signatures(const AllReduce& /*op*/) {
  return {{"all_reduce",
           "ccl/all_reduce/all_reduce.hpp",
           {positional("input_tensor").of(AllReduce::Input), keyword("cluster_axis", None()), cpp_filler(),
            memory_config(), keyword("num_links", None()), keyword("topology", None())},
           bind_all_reduce}};
}

Invocation invocation(const AllReduce& params, const Site& site) {
  const ChipGroup& group = params.group;
  return site.with({{"cluster_axis", group.axis}, {"num_links", group.links}, {"topology", topology_of(group)}});
}

}  // namespace tensim::kernels
