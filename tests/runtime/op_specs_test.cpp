#include "sample_rows.h"

namespace tensim::runtime {
namespace {

using namespace kernels;
using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(RowShards, ComeFromTheRowThatProducedTheTensor) {
  const SampleTensor shards{"1,1,512,64", "L1_HEIGHT_SHARDED"};
  const DeviceOp op = last_op(
      {{"InterleavedToShardedDeviceOperation", sharded_output(1, 1, 128, 64), {{"1,1,512,64"}, shards}, {shards}, 4},
       {"ShardedToInterleavedDeviceOperation", "", {{"2,8,32,64", "L1_HEIGHT_SHARDED"}}, {{"2,8,32,64"}}, 4}});
  EXPECT_TRUE(op.inputs.at(0).memory.shard == (ShardSpec{{{{0, 0}, {1, 1}}}, 128, 64}));
}

TEST(RowShards, AreEvenOverTheCoreCountWithoutAProducer) {
  const auto shard_of = [](const char* memory, int cores) {
    return *last_op({{"ShardedToInterleaved", "", {{"1,1,320,640", memory}}, {{"1,1,320,640"}}, cores}})
                .inputs[0]
                .memory.shard;
  };
  EXPECT_TRUE(shard_of("L1_HEIGHT_SHARDED", 5) == (ShardSpec{{{{0, 0}, {4, 0}}}, 64, 640}));
  EXPECT_TRUE(shard_of("L1_WIDTH_SHARDED", 10) == (ShardSpec{first_cores(10, {8, 8}), 320, 64}));
  EXPECT_TRUE(shard_of("L1_BLOCK_SHARDED", 25) == (ShardSpec{{{{0, 0}, {4, 4}}}, 64, 128}));
}

TEST(RowConv, AHaloLearnsItsSplitFromAnOldConvolution) {
  const std::string window =
      "'SlidingWindowConfig(batch_size=1; input_hw=(16;16); window_hw=(3;3); stride_hw=(1;1); pad_hw=(1;1); "
      "dilation_hw=(1;1); num_cores_nhw=4; core_range_set_={[(x=0;y=0) - (x=3;y=0)]})'";
  const SampleTensor gathered = row_major("1,1,432,32", "L1_HEIGHT_SHARDED");
  const std::vector<SampleRow> rows = {
      {"HaloDeviceOperation",
       "'config_': " + window + "; 'max_out_nsticks_per_core_': '108'",
       {row_major("1,1,256,32", "L1_HEIGHT_SHARDED")},
       {gathered},
       4},
      {"OptimizedConvNew",
       "'sliding_window_config': " + window +
           "; 'fuse_relu': 'true'; 'has_bias': 'false'; 'enable_split_reader': 'false'; "
           "'block_config': "
           "'OptimizedConvBlockConfig(act_block_h_ntiles=2;act_block_w_ntiles=3;out_subblock_h_ntiles=2;out_subblock_w_"
           "ntiles=1)'",
       {gathered, {"1,1,288,32"}},
       {{"1,1,256,32", "L1_HEIGHT_SHARDED"}},
       8}};
  const DeviceOp op = last_op(rows);
  const auto& conv = *op.as<DeviceConv2d>();
  EXPECT_TRUE(conv.window == (Window{1, {16, 3, 1, 1, 1, 1}, {16, 3, 1, 1, 1, 1}}));
  EXPECT_EQ(conv.activation->function, UnaryFunction::Relu);
  EXPECT_EQ(conv.blocks.split_reader, false);
  EXPECT_EQ(op.inputs[0].memory.shard->height, 108);
  EXPECT_EQ(read_rows(rows)[0].op->as<Halo>()->output_rows_per_core, 256 / 4);
}

TEST(RowConv, ATransposedConvolutionIsFoundFromItsOutput) {
  const std::string window =
      "'SlidingWindowConfig(batch_size=1; input_hw=(8;8); window_hw=(2;2); stride_hw=(2;2); pad_hw=(0;0))'";
  const SampleTensor gathered = row_major("1,1,340,32", "L1_HEIGHT_SHARDED");
  const RowSpec halo = read_rows({{"Halo", "'config': " + window, {{"1,1,64,32", "L1_HEIGHT_SHARDED"}}, {gathered}, 2},
                                  {"Conv2d",
                                   "'sliding_window_config': " + window +
                                       "; 'block_config': 'B(act_block_h_ntiles=2;act_block_w_ntiles=2;"
                                       "out_subblock_h_ntiles=2;out_subblock_w_ntiles=1)'",
                                   {gathered, {"1,1,128,32"}},
                                   {{"1,1,256,32", "L1_HEIGHT_SHARDED"}}}})
                           .front();
  EXPECT_TRUE(halo.op->as<Halo>()->window.height == (WindowAxis{15, 2, 1, 1, 1, 1}));
  EXPECT_EQ(halo.op->as<Halo>()->spacing, (Shape{2, 2}));
  EXPECT_GT(simulate(*halo.op, n150()).transfers, 0);
}

TEST(RowConv, CeilModeIsFoundFromThePoolsOutput) {
  const auto pool = params_of<DevicePool2d>(
      {"Pool2D",
       "'pool_type_': 'Pool2DType::AVG_POOL2D'; 'sliding_window_config_': 'SlidingWindowConfig(batch_size=1; "
       "input_hw=(8;8); window_hw=(3;3); stride_hw=(2;2); padding=((0; 0); (0; 0)))'",
       {row_major("1,1,81,32", "L1_HEIGHT_SHARDED")},
       {row_major("1,1,16,32", "L1_HEIGHT_SHARDED")},
       1});
  EXPECT_TRUE(pool.average);
  EXPECT_EQ(pool.window.height.output(), 4);
}

TEST(RowEltwise, ScalarsAndCompoundFunctions) {
  const SampleTensor x{"1,1,64,64"};
  const DeviceOp scaled = last_op({{"BinaryNgDeviceOperation",
                                    "'binary_op_type': 'BinaryOpType::MUL'; 'scalar': '0.5'; 'is_sfpu': 'TRUE'",
                                    {x, x},
                                    {x}}});
  EXPECT_TRUE(scaled.params == Params<DeviceOpType>(Binary{.function = BinaryFunction::Multiply,
                                                           .scalar = 0.5,
                                                           .on_sfpu = true,
                                                           .copies_rows_by_words = true,
                                                           .early = true}));
  EXPECT_EQ(scaled.inputs.size(), 1);
  EXPECT_TRUE(params_of<Binary>(
                  {"BinaryDeviceOperation", "'binary_op_type': 'BinaryOpType::SQUARED_DIFFERENCE'", {x, x}, {x}}) ==
              (Binary{.function = BinaryFunction::Subtract, .on_output = {{UnaryFunction::Square}}, .legacy = true}));
  EXPECT_TRUE(
      params_of<Where>(
          {"TernaryDeviceOperation",
           "'ternary_op_type': 'TernaryOpType::WHERE'; 'ternary_variant': 'TernaryVariant::TTS'; 'scalar_input_b': '2'",
           {x, x},
           {x}}) == (Where{.if_false = 2}));
}

TEST(RowShapes, DimensionsCountInTheRowsFourWhateverTheRankWas) {
  EXPECT_THAT(params_of<Permute>(
                  {"PermuteDeviceOperation", "'dims': 'SmallVector([1; 0; 2])'", {{"1,2,64,32"}}, {{"1,64,32[2],32"}}})
                  .order,
              ElementsAre(0, 2, 1, 3));
  EXPECT_THAT(params_of<Slice>({"Slice", "'slice_start': 'Shape([32; 0])'", {{"1,1,64,32"}}, {{"1,1,32,32"}}}).begins,
              ElementsAre(0, 0, 32, 0));
  EXPECT_EQ(params_of<Concat>({"Concat", "'dim': '0'", {{"1,1,32,32"}, {"1,1,32,32"}}, {{"1,1,64,32"}}}).dim, 2);
  EXPECT_THAT(
      params_of<Reduce>(
          {"Reduce", "'math_op': 'ReduceOpMath::MAX'; 'dim': 'ReduceOpDim::H'", {{"1,2,64,32"}}, {{"1,2,32,32"}}})
          .dims,
      ElementsAre(2));
  EXPECT_THAT(last_op({{"Permute", "'dims': 'SmallVector([1; 0; 2; 3; 4])'", {{"3,2,32,32"}}, {{"5,2,32,32"}}}})
                  .inputs[0]
                  .shape,
              ElementsAre(5, 3, 2, 32, 32));
}

TEST(RowShapes, SizesThatTheOldestFilesPadAreFoundFromTheOtherTensor) {
  EXPECT_THAT(
      last_op({{"Transpose", "'dim': 'TransposeOpDim::HC'", {{"1,12,64,32"}}, {{"1,40,32,32"}}}}).inputs[0].shape,
      ElementsAre(1, 12, 40, 32));
  EXPECT_THAT(last_op({{"ReshapeDeviceOperation",
                        "'logical_output_shape': 'Shape([5; 4; 32])'",
                        {{"1,1,32,128"}},
                        {{"1,5,32,32"}}}})
                  .inputs[0]
                  .shape,
              ElementsAre(1, 1, 5, 128));
}

TEST(RowNorm, AResidualIsToldFromAWeightByItsShape) {
  const SampleTensor x{"1,1,32,256"};
  const SampleTensor weight{"1,1,32[1],256"};
  const DeviceOp weighted = last_op({{"LayerNorm", "'norm_type': 'LayerNormType::RMSNORM'", {x, weight}, {x}}});
  EXPECT_TRUE(weighted.as<LayerNorm>()->rms && weighted.has(LayerNorm::Weight) && !weighted.has(LayerNorm::Residual));
  const DeviceOp added = last_op({{"LayerNorm", "", {x, x, weight}, {x}}});
  EXPECT_TRUE(added.has(LayerNorm::Residual) && added.has(LayerNorm::Weight) && !added.has(LayerNorm::Bias));
}

TEST(RowNorm, AShardedConfigGivesTheShards) {
  const SampleTensor x{"1,1,32,1024", "L1_WIDTH_SHARDED"};
  const DeviceOp op = last_op({{"LayerNormDeviceOperation",
                                "'program_config': "
                                "'LayerNormShardedMultiCoreProgramConfig(compute_with_storage_grid_size=(x=4;y=2);"
                                "subblock_w=2;block_h=1;block_w=4;inplace=0)'",
                                {x},
                                {x}}});
  EXPECT_TRUE(op.outputs[0].memory.shard == (ShardSpec{{{{0, 0}, {3, 1}}}, 32, 128}));
}

TEST(RowAttention, ADecodeLayerRunsUnderItsOldAndNewNames) {
  const SampleTensor heads{"1,8,32[4],64", "L1_HEIGHT_SHARDED"};
  const SampleTensor kv{"1,8,32[2],64", "L1_HEIGHT_SHARDED"};
  const SampleTensor cache{"64,2,32,64", "DRAM_INTERLEAVED", "BFLOAT8_B"};
  const SampleTensor positions = row_major("1,1,1,8", "DRAM_INTERLEAVED", "INT32");
  const SampleTensor pages = row_major("1,1,8,8", "DRAM_INTERLEAVED", "INT32");
  const SampleTensor turn{"1,8,32[1],64", "L1_HEIGHT_SHARDED"};

  EXPECT_TRUE(
      params_of<CreateHeads>(
          {"NLPCreateQKVHeadsDecodeDeviceOperation", "", {{"1,1,32[8],512", "L1_INTERLEAVED"}}, {heads, kv, kv}, 8})
          .decode);
  EXPECT_EQ(
      last_op({{"RotaryEmbeddingLlama", "", {heads, turn, turn, {"1,1,256,32", "L1_HEIGHT_SHARDED"}}, {heads}, 8}})
          .inputs.size(),
      4);
  const DeviceOp update = last_op({{"PagedUpdateCacheDeviceOperation", "", {cache, kv, positions, pages}, {}, 8}});
  EXPECT_EQ(update.inputs.size(), 4);
  EXPECT_TRUE(update.outputs.at(0) == update.inputs[0]);
  for (const char* name : {"SdpaDecodeDeviceOperation", "ScaledDotProductAttentionDecode"}) {
    const DeviceOp op = last_op({{name,
                                  "'paged_attention': 'true'; 'cur_pos': '{5; 90}'; 'k_chunk_size': '64'",
                                  {heads, cache, cache, positions, pages},
                                  {{"1,8,32[4],64"}}}});
    EXPECT_TRUE(op.params ==
                Params<DeviceOpType>(SdpaDecode{.position = 90, .paged = true, .k_chunk = 64, .causal = true}));
    EXPECT_EQ(op.input(SdpaDecode::PageTable).dim(-2), 8);
    EXPECT_FALSE(op.has(SdpaDecode::Mask));
  }
  EXPECT_TRUE(params_of<ConcatHeads>(
                  {"NLPConcatHeadsDecodeDeviceOperation", "", {heads}, {{"1,1,32[8],256", "L1_WIDTH_SHARDED"}}, 4})
                  .decode);
}

TEST(RowAttention, PrefillTakesItsChunksAndGrid) {
  const SampleTensor q{"1,4,256,64"};
  for (const char* name : {"SDPAOperation", "ScaledDotProductAttention"}) {
    EXPECT_TRUE(params_of<Sdpa>({name,
                                 "'is_causal': 'true'; 'program_config': "
                                 "'SDPAProgramConfig(compute_with_storage_grid_size=(x=8;y=4);q_chunk_size=64;k_chunk_"
                                 "size=128;exp_approx_mode=0)'",
                                 {q, q, q},
                                 {q}}) == (Sdpa{true, {}, 64, 128, GridSize{8, 4}, false}));
  }
  EXPECT_TRUE(params_of<FillCache>({"PagedFillCacheDeviceOperation", "", {{"16,4,32,64"}, q}, {}}).paged);
}

TEST(RowAttention, ChunkedPrefillAttendsToWhatCameBefore) {
  const SampleTensor q{"1,4,256,128"};
  const SampleTensor cache{"64,1,64,128"};
  const SampleTensor table = row_major("1,1,1,64", "DRAM_INTERLEAVED", "INT32");
  const std::string chunk = "'is_causal': 'true'; 'chunk_start_idx': '512'";
  const DeviceOp plain = last_op({{"SDPAOperation", chunk, {q, cache, cache, table}, {q}}});
  EXPECT_THAT(plain.input(Sdpa::Key).shape, ElementsAre(1, 1, 768, 128));
  EXPECT_TRUE(plain.has(Sdpa::PageTable));
  const DeviceOp latent = last_op(
      {{"SDPAOperation", chunk + "; 'use_mla': 'true'; 'head_dim_v': '64'", {q, cache, table}, {{"1,4,256,64"}}}});
  EXPECT_THAT(latent.input(Sdpa::Value).shape, ElementsAre(1, 1, 768, 64));
}

TEST(RowAttention, PrefillKeepsItsWindowAndItsSink) {
  const SampleTensor q{"1,4,256,64"};
  const DeviceOp op = last_op(
      {{"SDPAOperation", "'is_causal': 'true'; 'sliding_window_size': '128'", {q, q, q, {"1,4,32[1],32[1]"}}, {q}}});
  EXPECT_EQ(op.as<Sdpa>()->sliding_window, 128);
  EXPECT_TRUE(op.has(Sdpa::Sink));
  EXPECT_FALSE(op.has(Sdpa::Mask));
  const SampleTensor bounds = row_major("1,1,1,5", "DRAM_INTERLEAVED", "UINT32");
  EXPECT_EQ(params_of<Sdpa>({"SDPAOperation", "'is_windowed': 'true'", {q, q, q, bounds}, {q}}).sliding_window, 64);
  EXPECT_TRUE(params_of<Sdpa>({"RingDistributedSdpaDeviceOperation", "", {q, q, q}, {{"1,4,64,64"}}}).causal);
}

TEST(Rows, OfTheOtherKindsBecomeOpsThatTheKernelsAccept) {
  const SampleTensor x{"1,2,64,64"};
  const SampleTensor channel{"1,2,32[1],32[1]"};
  const SampleTensor indices{"1,2,64,64", "DRAM_INTERLEAVED", "UINT32"};
  const std::vector<std::pair<SampleRow, Params<DeviceOpType>>> cases = {
      {{"PadDeviceOperation",
        "'input_tensor_start': 'Shape([0; 1; 0; 0])'",
        {row_major("1,8,8,16")},
        {row_major("1,10,8,16")}},
       Pad{{0, 1, 0, 0}}},
      {{"Fold", "'stride_h': '2'; 'stride_w': '2'", {row_major("1,8,8,16")}, {row_major("1,1,16,64")}}, Fold{2, 2}},
      {{"RepeatDeviceOperation", "", {row_major("1,1,8,16")}, {row_major("1,3,8,16")}}, Repeat{}},
      {{"ArgMax", "'dim': '-1'", {row_major("1,1,8,64")}, {row_major("1,1,1,8", "DRAM_INTERLEAVED", "UINT32")}},
       ArgMax{3}},
      {{"UpSample",
        "'scale_factor_h_': '2'; 'scale_factor_w_': '2'; 'mode_': 'nearest'",
        {row_major("1,4,4,32")},
        {row_major("1,8,8,32")}},
       Upsample{2, 2}},
      {{"BatchNormOperation", "'eps': '0.5'", {x, channel, channel, channel, channel, x}, {x}}, BatchNorm{0.5}},
      {{"FastReduceNCDeviceOperation", "'dim': '1'", {x}, {{"1,1,64,64"}}}, Reduce{ReduceFunction::Sum, {1}}},
      {{"TopKDeviceOperation",
        "'k': '32'; 'largest': 'false'",
        {x},
        {{"1,2,64,32"}, {"1,2,64,32", "DRAM_INTERLEAVED", "UINT16"}}},
       TopK{3, 32, false}},
      {{"GatherDeviceOperation", "", {x, indices}, {x}}, Gather{3}},
      {{"UpdateKVCacheOperation", "'op_type': 'UpdateCacheOpType::FILL'", {x, x}, {x}}, FillCache{}},
      {{"FillPadDeviceOperation", "", {{"1,2,64[50],64"}}, {{"1,2,64[50],64"}}}, FillPad{}},
      {{"CloneOperation", "", {x}, {x}}, ToMemory{.clones = true}},
  };
  for (const auto& [row, params] : cases) EXPECT_TRUE(last_op({row}).params == params) << row.code;
}

TEST(Rows, ThatCannotBeModelledSayWhy) {
  const SampleTensor x{"1,1,64,64"};
  const SampleTensor shards{"1,1,64,64", "L1_HEIGHT_SHARDED"};
  const std::vector<std::pair<SampleRow, const char*>> cases = {
      {{"AllGatherAsyncDeviceOperation", "", {x}, {x}}, "the same shape"},
      {{"NovelOperation", "", {x}, {x}}, "no kernel"},
      {unary_row("TILED_PROD"), "TILED_PROD"},
      {{"Matmul", "", {x}, {x}}, "no INPUT_1"},
      {{"Matmul", "'program_config': 'MatmulMultiCoreReuseProgramConfig(in0_block_w=0)'", {x, x}, {x}},
       "in0_block_w should be at least 1"},
      {{"Halo", "'config': 'S(input_hw=(8;8); window_hw=(3;3); stride_hw=(0;0))'", {shards}, {shards}}, "stride_hw"},
      {{"InterleavedToSharded", sharded_output(20, 0, 32, 64), {x}, {shards}}, "outside the 8x8 grid"},
  };
  for (const auto& [row, reason] : cases) {
    const RowSpec spec = read_rows({row}).front();
    EXPECT_FALSE(spec.op) << row.code;
    EXPECT_THAT(spec.remark, HasSubstr(reason));
  }
}

}  // namespace
}  // namespace tensim::runtime
