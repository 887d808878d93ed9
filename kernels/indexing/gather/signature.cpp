// ttnn.gather and ttnn.tosa_gather.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/gather/op.h"
#include "kernels/indexing/row_indices.h"

namespace tensim::kernels {
namespace {

Argument bind_gather(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const Gather params{given["dim"].axis(input)};
  const Shape shape = gathered_shape(input->spec.shape, given.operand(Gather::Indices)->spec.shape, params.dim);
  require(input->spec.layout == given.operand(Gather::Indices)->spec.layout, "the index must have the input's layout");
  note_sub_core_grids(given, script);
  return script.run(params, given.operands(), rearranged(input, shape, given.memory()));
}

Argument bind_tosa_gather(const Arguments& given, Script& script) {
  const TensorRef index = index_of_rows(given.operand(Gather::Indices), given.input(), script);
  return call_with(script, "gather", {given.input(), 1, index}, {{"memory_config", given.memory()}});
}

}  // namespace

std::vector<Signature> signatures(const Gather& /*op*/) {
  return {
      {"gather",
       "data_movement/gather/gather.hpp",
       {positional("input").of(Gather::Input), positional("dim"), positional("index").of(Gather::Indices),
        cpp_filler("false"), memory_config(), python_keyword("sparse_grad", false), python_keyword("sub_core_grids")},
       bind_gather},
      {"tosa_gather",
       "",
       {positional("input").of(Gather::Input), positional("index").of(Gather::Indices), memory_config()},
       bind_tosa_gather}};
}

Invocation invocation(const Gather& params, const Site& site) { return site.with({{"dim", params.dim}}); }

}  // namespace tensim::kernels
