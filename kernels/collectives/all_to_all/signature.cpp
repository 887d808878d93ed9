// ttnn.experimental.all_to_all_async_generic. The chips share the input along `in_dim`, and the result along `out_dim`.

#include "kernels/collectives/all_to_all/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/script.h"

namespace tensim::kernels {
namespace {

Argument bind_all_to_all(const Arguments& given, Script& script) {
  const AllToAll params{group_given(given, script), given["out_dim"].axis(given.input()),
                        given["in_dim"].axis(given.input())};
  return script.run(params, given.operands(),
                    exchanged_input(given, params.group, params.split_dim, params.concat_dim));
}

}  // namespace

std::vector<Signature> signatures(const AllToAll& /*op*/) {
  return {{"experimental.all_to_all_async_generic",
           "experimental/ccl/all_to_all_async_generic/all_to_all_async_generic.hpp",
           {positional("input_tensor").of(AllToAll::Input), either("in_dim"), either("out_dim"), cpp_filler(),
            keyword("num_links", None()), memory_config(), keyword("topology", None()), cpp_filler(),
            keyword("cluster_axis", None())},
           bind_all_to_all}};
}

Invocation invocation(const AllToAll& params, const Site& site) {
  return site.with({{"in_dim", params.concat_dim},
                    {"out_dim", params.split_dim},
                    {"num_links", params.group.links},
                    {"topology", topology_of(params.group)},
                    {"cluster_axis", params.group.axis}});
}

}  // namespace tensim::kernels
