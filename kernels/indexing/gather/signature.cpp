// ttnn.gather.

#include "kernels/core/script.h"
#include "kernels/indexing/gather/op.h"

namespace tensim::kernels {
namespace {

Argument bind_gather(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const Gather params{given["dim"].axis(input)};
  const Shape shape = gathered_shape(input->spec.shape, given.operand(Gather::Indices)->spec.shape, params.dim);
  require(input->spec.layout == given.operand(Gather::Indices)->spec.layout, "the index must have the input's layout");
  return script.run(params, given.operands(), rearranged(input, shape, given.memory()));
}

}  // namespace

std::vector<Signature> signatures(const Gather& /*op*/) {
  return {{"gather",
           "data_movement/gather/gather.hpp",
           {positional("input").of(Gather::Input), positional("dim"), positional("index").of(Gather::Indices),
            cpp_filler("false"), memory_config()},
           bind_gather}};
}

Invocation invocation(const Gather& params, const Site& site) { return site.with({{"dim", params.dim}}); }

}  // namespace tensim::kernels
