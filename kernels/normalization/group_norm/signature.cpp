// ttnn.group_norm.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/normalization/group_norm/op.h"

namespace tensim::kernels {
namespace {

Argument bind_group_norm(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const GroupNorm params{given["num_groups"].integer(), given["epsilon"].number()};
  require(!given["inplace"].flag(), "only inplace=False is modelled");
  require(x->spec.shape.size() == 4 && x->spec.dim(1) == 1, "the input must be [N, 1, H*W, groups*C]");
  if (given["core_grid"] || given["num_out_blocks"] || given["use_welford"].flag())
    script.approximate("it is timed with the default grid, blocks and algorithm");
  const Changes changes{group_norm_shape(shapes_of(given.operands()), params.groups, -1), given["dtype"].dtype(),
                        given["output_layout"].layout(), given.memory()};
  return script.run(params, given.operands(), like(x, changes),
                    given.compute().value_or(ComputeConfig{.approximate = true}));
}

}  // namespace

std::vector<Signature> signatures(const GroupNorm& /*op*/) {
  return {{"group_norm",
           "normalization/groupnorm/groupnorm.hpp",
           {positional("input_tensor").of(GroupNorm::Input), keyword("num_groups"), keyword("epsilon", 1e-12),
            cpp_filler(), keyword("weight", None()).of(GroupNorm::Weight), keyword("bias", None()).of(GroupNorm::Bias),
            memory_config(), keyword("dtype", None()), cpp_filler(), keyword("inplace", true),
            keyword("output_layout", None()), cpp_filler(), compute_config(), python_keyword("input_mask"),
            python_keyword("core_grid"), python_keyword("num_out_blocks"), python_keyword("use_welford", false)},
           bind_group_norm}};
}

Invocation invocation(const GroupNorm& params, const Site& site) {
  return site.with({{"num_groups", params.groups},
                    {"epsilon", params.epsilon},
                    {"dtype", site.output().dtype},
                    {"inplace", false},
                    {"output_layout", site.output().layout}});
}

}  // namespace tensim::kernels
