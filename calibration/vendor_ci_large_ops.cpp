// The vendor's tests of SDXL's norms and matmul, of Wan's attention and of minimal_matmul.
#include "calibration/vendor_ci.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/minimal_matmul/op.h"
#include "kernels/normalization/group_norm/op.h"

namespace tensim::calibration::vendor_ci {
namespace {

using namespace kernels;

constexpr GridSize kEightByEight{8, 8};

Call group_norm(const GroupNorm& params, const TensorSpec& image, bool affine) {
  Call call{params, {image}, {image}, {.approximate = true}};
  if (affine) call.inputs.resize(3, rows({image.dim(-1)}));
  return call;
}

DeviceOp with_masks(const Call& norm) {
  DeviceOp op{norm, *norm.as<GroupNorm>()};
  op.inputs.resize(5, tiles({1, 32, 32, 64}, DataType::Bfp8));
  return op;
}

Call matmul_with_gelu() {
  constexpr GridSize kGrid{5, 8};
  const MatmulConfig config{.variant = MatmulVariant::Multicast2d,
                            .grid = kGrid,
                            .in0_block_w = 4,
                            .per_core_m = 4,
                            .per_core_n = 32,
                            .out_block_h = 4,
                            .out_block_w = 32,
                            .out_subblock_h = 1,
                            .out_subblock_w = 8,
                            .fuse_batch = true};
  return {Matmul{.config = config, .activation = Activation{.function = UnaryFunction::Gelu, .approximate = true}},
          {by_block(tiles({1, 1, 1024, 1280}), kGrid), tiles({1, 1, 1280, 5120}, DataType::Bfp8),
           tiles({1, 5120}, DataType::Bfp8)},
          {by_block(tiles({1, 1, 1024, 5120}), kGrid)},
          {.fidelity = MathFidelity::HiFi2, .packer_l1_acc = true}};
}

Call wan_attention(int64_t length, int64_t q_chunk) {
  const TensorSpec heads = tiles({1, 10, length, 128});
  return {Sdpa{.q_chunk = q_chunk, .k_chunk = 512, .grid = GridSize{11, 10}, .approximate_exp = false},
          {heads, heads, heads},
          {heads},
          {.fidelity = MathFidelity::HiFi2}};
}

}  // namespace

Tests large_op_tests() {
  const TensorSpec square = tiles({4096, 4096});
  return {
      // Measured when Welford's kernels took one pass over the image for the statistics. Weight and bias are a guess.
      {"sdxl_vae_group_norm", group_norm({.groups = 32, .grid = kEightByEight, .out_blocks = 4, .welford = true},
                                         tiles({1, 1, 65536, 256}), true)},
      {"sdxl_group_norm", group_norm({.groups = 32}, by_block(rows({1, 1, 1024, 1920}), kEightByEight), false)},
      {"sdxl_group_norm_negative_mask",
       with_masks(group_norm({.groups = 32}, by_block(rows({1, 1, 16384, 640}), kEightByEight), true))},
      {"sdxl_ff_gelu", matmul_with_gelu()},
      {"wan_sdpa_9472", wan_attention(9472, 288)},
      {"wan_sdpa_2368", wan_attention(2368, 224)},
      // That the packer accumulates is a guess.
      {"minimal_matmul_4096",
       DeviceOp{MinimalMatmul{.grid = kEightByEight},
                {square, square},
                {square},
                {.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = true, .packer_l1_acc = true}}}};
}

}  // namespace tensim::calibration::vendor_ci
