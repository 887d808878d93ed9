// ttnn.reduce_scatter.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_reduce_scatter(const Arguments& given, Script& script) {
  const ReduceScatter params{group_given(given, script), given["dim"].axis(given.input())};
  return script.run(params, given.operands(), exchanged_input(given, params.group, params.dim, std::nullopt));
}

}  // namespace

std::vector<Signature> signatures(const ReduceScatter& /*op*/) {
  return {{"reduce_scatter",
           "ccl/reduce_scatter/reduce_scatter.hpp",
           {positional("input_tensor").of(ReduceScatter::Input), positional("dim"), keyword("cluster_axis", None()),
            cpp_filler(), memory_config(), cpp_filler(), cpp_filler(), keyword("num_links", None()),
            keyword("topology", None())},
           bind_reduce_scatter}};
}

Invocation invocation(const ReduceScatter& params, const Site& site) {
  const ChipGroup& group = params.group;
  return site.with({{"dim", params.dim},
                    {"cluster_axis", group.axis},
                    {"num_links", group.links},
                    {"topology", topology_of(group)}});
}

}  // namespace tensim::kernels
