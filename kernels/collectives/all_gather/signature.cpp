// ttnn.all_gather.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_all_gather(const Arguments& given, Script& script) {
  const AllGather params{group_given(given, script), given["dim"].axis(given.input())};
  return script.run(params, given.operands(), exchanged_input(given, params.group, std::nullopt, params.dim));
}

}  // namespace

std::vector<Signature> signatures(const AllGather& /*op*/) {
  return {{"all_gather",
           "ccl/all_gather/all_gather.hpp",
           {positional("input_tensor").of(AllGather::Input), positional("dim"), keyword("cluster_axis", None()),
            memory_config(), keyword("num_links", None()).in_python(), keyword("topology", None()).in_python()},
           bind_all_gather}};
}

// It takes its links and its topology from the fabric.
Invocation invocation(const AllGather& params, const Site& site) {
  return site.with({{"dim", params.dim}, {"cluster_axis", params.group.axis}});
}

}  // namespace tensim::kernels
