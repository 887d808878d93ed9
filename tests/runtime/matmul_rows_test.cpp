#include "sample_rows.h"

namespace tensim::runtime {
namespace {

using namespace kernels;
using namespace test;
using testing::HasSubstr;

TEST(RowMatmul, DramShardedTakesItsShardsFromTheConfigAndTheBanks) {
  const DeviceOp op =
      last_op({{"MatmulDeviceOperation",
                "'program_config': "
                "'MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(in0_block_w=2;per_core_M=1;per_core_N=3;fused_"
                "activation=std::nullopt)'; "
                "'compute_kernel_config': "
                "'ComputeKernelConfig(math_fidelity=HiFi3;math_approx_mode=0;fp32_dest_acc_en=1;packer_l1_acc=1)'",
                {{"1,1,32,1024", "L1_WIDTH_SHARDED"}, {"1,1,1024,1536", "DRAM_WIDTH_SHARDED", "BFLOAT8_B"}},
                {{"1,1,32,1536", "L1_WIDTH_SHARDED"}},
                12,
                "1",
                "1",
                "HiFi3"}});
  EXPECT_EQ(op.as<Matmul>()->config->variant, MatmulVariant::DramSharded);
  EXPECT_TRUE(op.compute == (ComputeConfig{MathFidelity::HiFi3, true, true}));
  EXPECT_EQ(op.inputs[0].memory.shard->width, 2 * 32);
  EXPECT_EQ(op.inputs[1].memory.shard->width, 1536 / 12);
  EXPECT_EQ(op.outputs[0].memory.shard->cores().size(), 1536 / 32 / 3);
}

TEST(RowMatmul, AnOldConfigIsOneBlockToACoreAndAPreallocatedOutputIsNoBias) {
  const DeviceOp op = last_op(
      {{"Matmul",
        "'program_config': "
        "'MatmulMultiCoreReuseMultiCastProgramConfig(compute_with_storage_grid_size=4-2;in0_block_w=2;out_subblock_h=1;"
        "out_subblock_w=2;per_core_M=4;per_core_N=2;transpose_mcast=false;fused_activation=UnaryWithParam(op_type="
        "UnaryOpType::GELU;param={1}))'",
        {{"1,1,256,128"}, {"1,1,128,256"}, {"1,1,256,256"}},
        {{"1,1,256,256"}}}});
  const auto& matmul = *op.as<Matmul>();
  EXPECT_TRUE(matmul.config == (MatmulConfig{MatmulVariant::Multicast2d, {4, 2}, 2, 4, 2, 4, 2, 1, 2, false, true}));
  EXPECT_TRUE(matmul.activation == (Activation{UnaryFunction::Gelu, {}, true}));
  EXPECT_EQ(op.inputs.size(), 2);
}

std::string config_1d(std::string_view more) {
  return fmt::format(
      "'program_config': 'MatmulMultiCoreReuseMultiCast1DProgramConfig(compute_with_storage_grid_size=8-2;"
      "in0_block_w=2;out_subblock_h=1;out_subblock_w=2;per_core_M=1;per_core_N=2;{})'",
      more);
}

TEST(RowMatmul, GatherIn0PutsTheOutputOnTheRing) {
  const DeviceOp op = last_op({{"MatmulDeviceOperation",
                                config_1d("mcast_in0=0;gather_in0=1;hop_cores={}"),
                                {{"1,1,32,1280", "L1_WIDTH_SHARDED"}, {"1,1,1280,1024", "DRAM_WIDTH_SHARDED"}},
                                {{"1,1,32,1024", "L1_WIDTH_SHARDED"}}}});
  EXPECT_TRUE(op.as<Matmul>()->gather_in0);
  EXPECT_EQ(op.inputs[0].memory.shard->cores().size(), 1024 / 32 / 2);
  EXPECT_TRUE(op.outputs[0].memory.shard->grid == op.inputs[0].memory.shard->grid);
}

TEST(RowMatmul, BatchesInDramBanksAreDealtOutEvenly) {
  const DeviceOp op = last_op(
      {{"MatmulDeviceOperation",
        "'program_config': "
        "'MatmulMultiCoreReuseMultiCastBatchedDRAMShardedProgramConfig(in0_block_w=2;per_core_M=1;per_core_N=4)'",
        {{"1,24,32,128", "L1_HEIGHT_SHARDED"}, {"1,24,128,128", "DRAM_HEIGHT_SHARDED"}},
        {{"1,24,32,128", "L1_HEIGHT_SHARDED"}}}});
  EXPECT_EQ(op.inputs[0].memory.shard->height, 24 / 12 * 32);
}

TEST(RowMatmul, TinyTilesAreTimedAsWholeOnes) {
  const SampleRow row{"MatmulDeviceOperation",
                      config_1d("mcast_in0=1") + "; 'output_tile': 'Tile(tile_shape={8; 32};num_faces=2)'; " +
                          sharded_output(7, 1, 8, 64),
                      {{"1,1,8,1024", "L1_WIDTH_SHARDED"}, {"1,1,1024,1024"}},
                      {{"1,1,8,1024", "L1_WIDTH_SHARDED"}}};
  EXPECT_EQ(last_op({row}).outputs[0].memory.shard->height, 32);
  EXPECT_THAT(read_rows({row}).back().remark, HasSubstr("tiles of 8 rows"));
}

TEST(RowSparseMatmul, TakesItsProductsFromTheRouterOrFromItsIndices) {
  const auto experts = [](int tokens) {
    return SampleRow{"SparseMatmulDeviceOperation",
                     config_1d("mcast_in0=1"),
                     {{fmt::format("1,1,{},64", tokens)}, {"1,128,64,1024"}, row_major("1,1,1,128")},
                     {{fmt::format("1,128,{},1024", tokens)}}};
  };
  const auto routed = [&](int tokens) {
    const auto wide = [&](int width) { return SampleTensor{fmt::format("1,1,{},{}", tokens, width)}; };
    return last_op({{"TopKDeviceOperation", "'k': '32'", {wide(128)}, {wide(32), wide(32)}},
                    {"SoftmaxDeviceOperation", "", {wide(8)}, {wide(8)}},
                    experts(tokens)})
        .as<SparseMatmul>()
        ->assumed_nnz;
  };
  EXPECT_EQ(routed(1), 8);
  EXPECT_EQ(routed(32), 112);  // 128 (1 - (15/16)^32).

  SampleRow indexed = experts(1);
  indexed.inputs.push_back(row_major("1,1,1,4", "DRAM_INTERLEAVED", "UINT16"));
  EXPECT_EQ(params_of<SparseMatmul>(indexed).nnz, 4);
}

}  // namespace
}  // namespace tensim::runtime
