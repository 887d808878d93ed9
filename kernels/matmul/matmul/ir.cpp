// Matmuls in the IR, and the definitions of the family's config attribute.

#include "compiler/dialects/op_support.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::compiler {
namespace {

// Null if there is none.
template <typename Op>
Value matmul_bias(Op op) {
  if constexpr (requires { op.getBias(); }) return op.getBias();
  return nullptr;
}

template <typename Op>
kernels::Shape unbiased_shape(Op op) {
  return kernels::product_shape(shape_of(op.getA()), shape_of(op.getB()), op.getTransposeA(), op.getTransposeB());
}

template <typename Op>
kernels::Shape matmul_shape(Op op) {
  const Value bias = matmul_bias(op);
  return bias ? kernels::shape_with_bias(unbiased_shape(op), shape_of(bias)) : unbiased_shape(op);
}

template <typename Op>
LogicalResult verify_matmul(Op op) {
  const kernels::Shape product = unbiased_shape(op);
  const kernels::Shape expected = matmul_shape(op);
  const DimsRef result = shape_of(op.getResult());
  // Versions differ on whether a bias's leading ones reach the result.
  if (kernels::volume(expected) == kernels::volume(product) && result == DimsRef(product)) return success();
  const bool is_scalar = !matmul_bias(op) && product.empty() && kernels::volume(result) == 1;
  return is_scalar ? success() : expect_result(op, expected);
}

template <typename Op>
kernels::Call matmul_call(Op op) {
  kernels::Matmul params{.transpose_a = op.getTransposeA(), .transpose_b = op.getTransposeB()};
  if (const plan::MatmulConfigAttr config = op.getProgramConfigAttr()) params.config = config.value();
  if (const std::vector<kernels::Activation> after = activations_of(op, kOnOutput); !after.empty())
    params.activation = after[0];
  return call_of(op, params);
}

template <typename Op>
void set_matmul_config(Op op, const kernels::Call& call) {
  if (const std::optional<kernels::MatmulConfig>& config = call.as<kernels::Matmul>()->config)
    op.setProgramConfigAttr(plan::MatmulConfigAttr::of(op.getContext(), *config));
}

}  // namespace

LogicalResult plan::MatmulConfigAttr::verify(EmitError emitError, kernels::MatmulVariant /*variant*/, int grid_x,
                                             int grid_y, int64_t in0_block_w, int64_t per_core_m, int64_t per_core_n,
                                             int64_t out_block_h, int64_t out_block_w, int64_t out_subblock_h,
                                             int64_t out_subblock_w, bool /*transpose_mcast*/, bool /*fuse_batch*/) {
  const int64_t smallest =
      std::min({in0_block_w, per_core_m, per_core_n, out_block_h, out_block_w, out_subblock_h, out_subblock_w});
  if (smallest > 0 && grid_x >= 0 && grid_y >= 0) return success();
  return emitError() << "the sizes in a matmul config must be positive";
}

kernels::MatmulConfig plan::MatmulConfigAttr::value() const {
  return {getVariant(),      {getGridX(), getGridY()}, getIn0BlockW(), getPerCoreM(),
          getPerCoreN(),     getOutBlockH(),           getOutBlockW(), getOutSubblockH(),
          getOutSubblockW(), getTransposeMcast(),      getFuseBatch()};
}

plan::MatmulConfigAttr plan::MatmulConfigAttr::of(MLIRContext* context, const kernels::MatmulConfig& value) {
  return get(context, value.variant, value.grid.x, value.grid.y, value.in0_block_w, value.per_core_m, value.per_core_n,
             value.out_block_h, value.out_block_w, value.out_subblock_h, value.out_subblock_w, value.transpose_mcast,
             value.fuse_batch);
}

}  // namespace tensim::compiler
