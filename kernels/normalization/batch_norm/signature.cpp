// ttnn.batch_norm.

#include "kernels/core/ops.h"
#include "kernels/core/script.h"
#include "kernels/normalization/batch_norm/op.h"

namespace tensim::kernels {
namespace {

Argument bind_batch_norm(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  require(x->spec.shape.size() == 4, "the input must be [N, C, H, W]");
  const Shape shape = batch_norm_shape(shapes_of(given.operands()), 1);
  return script.run(
      BatchNorm{given["eps"].number()}, given.operands(), like(x, {.shape = shape, .memory = given.memory()}),
      given.compute().value_or(ComputeConfig{
          .fidelity = highest_fidelity(true, script.board()), .fp32_dest_acc = true, .packer_l1_acc = true}));
}

}  // namespace

std::vector<Signature> signatures(const BatchNorm& /*op*/) {
  return {{"batch_norm",
           "normalization/batch_norm/batch_norm.hpp",
           {positional("input").of(BatchNorm::Input), keyword("running_mean").of(BatchNorm::Mean),
            keyword("running_var").of(BatchNorm::Variance), cpp_filler("false"), keyword("eps", 1e-5),
            cpp_filler("0.1F"), keyword("weight").of(BatchNorm::Weight), keyword("bias").of(BatchNorm::Bias),
            cpp_filler(), memory_config(), compute_config()},
           bind_batch_norm}};
}

Invocation invocation(const BatchNorm& params, const Site& site) { return site.with({{"eps", params.epsilon}}); }

}  // namespace tensim::kernels
