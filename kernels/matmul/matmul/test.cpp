// Calls that reach each of the op's kernels.

#include "kernels/matmul/matmul/op.h"
#include "tests/kernels/example.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {

Examples examples(const Matmul& /*op*/) {
  using enum MatmulVariant;
  const ComputeConfig accumulating{.fidelity = MathFidelity::HiFi2, .fp32_dest_acc = true, .packer_l1_acc = true};
  const auto configured = [](MatmulConfig config, TensorSpec a, TensorSpec b, TensorSpec out) {
    return Call{Matmul{config}, {std::move(a), std::move(b)}, {std::move(out)}};
  };
  Call with_bias = matmul(500, 300, 700, accumulating);
  with_bias.inputs.push_back(tiles({700}));
  const TensorSpec decode = by_width(tiles({32, 1024}), {8, 2});
  const TensorSpec decoded = by_width(tiles({32, 2048}), {8, 2});
  const TensorSpec weights = tiles({1024, 2048}, DataType::Bfp8);
  TensorSpec in_banks = weights;
  in_banks.memory = {BufferType::Dram, MemoryLayout::WidthSharded, ShardSpec{first_cores(4, {4, 1}), 1024, 512}};
  const Matmul ring{.config = MatmulConfig{MulticastIn0, {8, 2}, 2, 1, 4, 1, 4, 1, 4}, .gather_in0 = true};
  return {
      {"MatmulRing", DeviceOp{ring, {decode, weights}, {decoded}}, {.matmul = 2048}},
      {"MatmulRingFromBanks", DeviceOp{ring, {decode, in_banks}, {decoded}}, {.matmul = 2048}},
      {"MatmulWeightsInBanks",
       configured({Multicast2d, {8, 2}, 4, 2, 8, 2, 8, 1, 4}, tiles({128, 1024}), in_banks, tiles({128, 2048})),
       {.matmul = 4 * 2048}},
      {"MatmulWeightsInShards",
       configured({MulticastIn0, {8, 2}, 2, 1, 4, 1, 4, 1, 4}, decode, by_width(weights, {8, 2}), decoded),
       {.matmul = 2048}},
      {"MatmulTwoWorkersForEachBank",
       DeviceOp{
           Matmul{.config = MatmulConfig{DramSharded, {}, 4}, .workers_per_bank = 2}, {decode, weights}, {decoded}},
       {.matmul = 2048}},
      {"MatmulBatchesInBanks",
       DeviceOp{Matmul{MatmulConfig{DramSharded, {}, 2}},
                {by_height(tiles({16, 32, 128}), {8, 1}), tiles({16, 128, 256})},
                {by_height(tiles({16, 32, 256}), {8, 1})}},
       {.matmul = 16 * 4 * 8}},
      {"MatmulFirstTransposed",
       {Matmul{.transpose_a = true}, {tiles({96, 64}), tiles({96, 128})}, {tiles({64, 128})}},
       {.matmul = 24}},
      {"MatmulWithBiasAndActivation",
       {Matmul{.activation = Activation{UnaryFunction::Silu}},
        {tiles({64, 96}), tiles({96, 128}), tiles({128})},
        {tiles({64, 128})}},
       {.matmul = 24, .fpu = 8, .sfpu = 8}},
      {"Matmul2d", matmul(512, 512, 512), {.matmul = 16 * 16 * 16}},
      {"Matmul2dAccumulating", matmul(512, 1024, 512, accumulating), {.matmul = 16 * 32 * 16}},
      {"MatmulRaggedWithBias", with_bias, {.matmul = 16 * 10 * 22, .fpu = 16 * 22}},
      {"MatmulWide", matmul(32, 256, 4096), {.matmul = 8 * 128}},
      {"MatmulTall", matmul(8192, 64, 64), {.matmul = 256 * 2 * 2}},
      {"MatmulBatched", {Matmul{}, {tiles({6, 19, 64}), tiles({6, 64, 19})}, {tiles({6, 19, 19})}}, {.matmul = 12}},
      {"MatmulTransposed",
       {Matmul{.transpose_b = true}, {tiles({64, 96}), tiles({128, 96})}, {tiles({64, 128})}},
       {.matmul = 24}},
      {"MatmulReuse",
       {Matmul{.core_grid = GridSize{4, 4}}, {tiles({20, 64, 64}), tiles({20, 64, 96})}, {tiles({20, 64, 96})}},
       {.matmul = 240}},
      {"MatmulMultiCore", configured({MultiCore}, tiles({128, 64}), tiles({64, 96}), tiles({128, 96})), {.matmul = 24}},
      {"MatmulHeightSharded",
       {Matmul{}, {by_height(tiles({1024, 128}), {4, 4}), tiles({128, 64})}, {by_height(tiles({1024, 64}), {4, 4})}},
       {.matmul = 256}},
      {"MatmulWidthSharded",
       {Matmul{}, {by_width(tiles({32, 1024}), {4, 4}), tiles({1024, 256})}, {tiles({32, 256})}},
       {.matmul = 256}},
      {"MatmulBlockSharded",
       {Matmul{}, {by_block(tiles({256, 512}), {4, 4}), tiles({512, 256})}, {by_block(tiles({256, 256}), {4, 4})}},
       {.matmul = 1024}},
      {"MatmulDramSharded",
       configured({DramSharded, {}, 2}, by_width(tiles({32, 1024}), {8, 2}), tiles({1024, 2048}, DataType::Bfp8),
                  by_width(tiles({32, 2048}), {8, 2})),
       {.matmul = 2048}},
  };
}

}  // namespace tensim::kernels::testing
