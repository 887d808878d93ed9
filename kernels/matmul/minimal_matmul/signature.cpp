// ttnn.experimental.minimal_matmul.

#include "kernels/core/composition.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/minimal_matmul/op.h"

namespace tensim::kernels {
namespace {

Argument bind_minimal_matmul(const Arguments& given, Script& script) {
  const TensorRef a = given.input();
  const TensorRef bias = given.operand(MinimalMatmul::Bias);
  const Shape shape = product_shape(a->spec.shape, given.operand(MinimalMatmul::B)->spec.shape, false, false);
  require(!bias || bias->spec.volume() == shape.back(), "the bias must be one row of the result");
  const TensorSpec output = like(a, {.shape = shape, .dtype = given["dtype"].dtype(), .memory = given.memory()});
  const ComputeConfig compute = given.compute().value_or(
      ComputeConfig{.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = true, .packer_l1_acc = true});
  MinimalMatmul params{.activation = given["fused_activation"].activation()};
  if (const Given config = given["config"]) {
    params = {config["M_block_size"].positive(),
              config["K_block_size"].positive(),
              config["N_block_size"].positive(),
              config["subblock_h"].positive(),
              config["subblock_w"].positive(),
              config["compute_with_storage_grid_size"].grid(),
              params.activation};
  } else {
    params.widen_subblock(output, compute.fp32_dest_acc);
  }
  return script.run(params, given.operands(), output, compute);
}

}  // namespace

std::vector<Signature> signatures(const MinimalMatmul& /*op*/) {
  return {{"experimental.minimal_matmul",
           "experimental/minimal_matmul/minimal_matmul.hpp",
           {positional("input_tensor").of(MinimalMatmul::A), positional("weight_tensor").of(MinimalMatmul::B),
            keyword("bias_tensor", None()).of(MinimalMatmul::Bias), keyword("fused_activation", None()),
            keyword("config", None()), memory_config(), keyword("dtype", None()), compute_config()},
           bind_minimal_matmul}};
}

Invocation invocation(const MinimalMatmul& params, const Site& site) {
  const Record config{{"ttnn.MinimalMatmulConfig", "ttnn::experimental::prim::MinimalMatmulConfig"},
                      {{"M_block_size", params.block_m},
                       {"K_block_size", params.block_k},
                       {"N_block_size", params.block_n},
                       {"subblock_h", params.subblock_h},
                       {"subblock_w", params.subblock_w},
                       {"compute_with_storage_grid_size", params.grid.value_or(site.board.grid)}},
                      "MATMUL"};
  return site.as("experimental.minimal_matmul",
                 {{"fused_activation", params.activation}, {"config", config}, {"dtype", site.output().dtype}});
}

}  // namespace tensim::kernels
