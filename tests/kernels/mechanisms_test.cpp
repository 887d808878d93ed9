// Whole ops respond to the board and to their own parameters as the hardware would.
#include <gmock/gmock.h>

#include "base/error.h"
#include "generated/all_ops.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

double cycles(const DeviceOp& op, const sim::Board& on) { return simulate(op, on).duration.count; }

std::vector<std::string> names(const Call& call, const std::string& on = "n150") {
  std::vector<std::string> all;
  for (const DeviceOp& op : device_ops(call, board(on))) all.push_back(op_name(op));
  return all;
}

std::string error_of(const DeviceOp& op) {
  try {
    simulate(op, board("n150"));
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

TEST(Mechanisms, HalvingDramBandwidthAboutDoublesADecodeMatmul) {
  for (const char* name : {"n150", "p150"}) {
    sim::Board slow = board(name);
    slow.dram.bank_gb_per_s /= 2;
    const DeviceOp interleaved = matmul_launch(32, 4096, 4096, {.fidelity = MathFidelity::LoFi});
    const DeviceOp dram_sharded{Matmul{MatmulConfig{MatmulVariant::DramSharded, {}, 4}},
                                {by_width(interleaved.inputs[0], {8, 4}), interleaved.inputs[1]},
                                {by_width(interleaved.outputs[0], {8, 4})},
                                interleaved.compute};
    EXPECT_NEAR(cycles(dram_sharded, slow) / cycles(dram_sharded, board(name)), 2, 0.15) << name;
    // Interleaved weights do not reach the DRAM's peak on silicon either, so they lose less.
    EXPECT_GT(cycles(interleaved, slow) / cycles(interleaved, board(name)), 1.5) << name;
  }
}

TEST(Mechanisms, ATransposedConvolutionInSlicesReadsEachStoredPixel) {
  Call call = conv(square_window(1, 511, 2, 1, 1), 128, 64);
  call.as<Conv2d>()->spacing = {2, 2};
  call.inputs[0] = tiles({1, 1, 256 * 256, 128});
  int64_t covered = 0;
  for (const DeviceOp& op : device_ops(call, board("n150"))) {
    const auto* const slice = op.as<PaddedSlice>();
    if (slice == nullptr) continue;
    EXPECT_LE(slice->begins[2], covered);
    covered = slice->ends[2];
    EXPECT_NO_THROW(simulate(op, board("n150")));
  }
  EXPECT_EQ(covered, 256);
}

TEST(Mechanisms, AWindowThatCannotFitIsRefusedWithItsNeed) {
  const Window window = square_window(1, 113, 112, 1, 0);
  const Call call{Pool2d{window}, {tiles({1, 1, window.input_pixels(), 32})}, {tiles({1, 1, 4, 32})}};
  EXPECT_THAT([&] { device_ops(call, board("n150")); },
              ::testing::ThrowsMessage<Error>(::testing::ContainsRegex("smallest slice.*of L1.*larger grid")));
}

TEST(Mechanisms, ALargeMatmulFollowsItsFidelityAndNotDram) {
  sim::Board fast = board("p150");
  fast.dram.bank_gb_per_s *= 2;
  DeviceOp op = matmul_launch(3200, 2816, 2816, {.fidelity = MathFidelity::HiFi4, .packer_l1_acc = true});
  const double hifi4 = cycles(op, board("p150"));
  EXPECT_GT(cycles(op, fast) / hifi4, 0.9);
  op.compute.fidelity = MathFidelity::HiFi2;
  EXPECT_LT(cycles(op, board("p150")) / hifi4, 0.75);
}

TEST(Mechanisms, RunsAreDeterministic) {
  for (const Example& example : all_examples()) {
    const DeviceOp op = example.launches(board("p100a")).back();
    EXPECT_EQ(cycles(op, board("p100a")), cycles(op, board("p100a"))) << example.name;
  }
}

// Core counts that device profiles of the legacy op show for these shapes.
TEST(DefaultMatmulConfig, UsesAsManyCoresAsTtnn) {
  const auto cores = [](Shape a, Shape b, const std::string& on) {
    Shape out = a;
    out.back() = b.back();
    return simulate({Matmul{.legacy = true}, {tiles(std::move(a)), tiles(std::move(b))}, {tiles(out)}}, board(on))
        .cores.size();
  };
  EXPECT_EQ(cores({20, 32, 64}, {20, 64, 32}, "n150"), 1);
  EXPECT_EQ(cores({20, 32, 32}, {20, 32, 64}, "n150"), 2);
  EXPECT_EQ(cores({32, 1280}, {1280, 1280}, "n150"), 40);
  EXPECT_EQ(cores({32768, 128}, {128, 256}, "p100a"), 103);
  EXPECT_EQ(cores({2048, 1024}, {1024, 512}, "p100a"), 64);
}

TEST(DeviceOps, AReshapeThatKeepsItsTilesIsAView) {
  EXPECT_THAT(names({Reshape{}, {tiles({8, 384, 768})}, {tiles({3072, 768})}}), ::testing::IsEmpty());
  EXPECT_THAT(names({Reshape{}, {tiles({32, 2048})}, {tiles({32, 1, 2048})}}), ElementsAre("Reshape"));
}

TEST(DeviceOps, AConvolutionIsShardedGivenAHaloAndWrittenBack) {
  EXPECT_THAT(names(conv(square_window(1, 56, 3, 1, 1), 64, 64)),
              ElementsAre("InterleavedToSharded", "Halo", "Move", "Conv2d", "ShardedToInterleaved"));
  EXPECT_THAT(names(conv(square_window(1, 56, 1, 1, 0), 64, 64)), ElementsAre("Matmul"));
  EXPECT_THAT(names(conv(square_window(1, 1024, 3, 1, 1), 64, 64)),
              ::testing::Contains("SliceWrite").Times(::testing::Gt(1)));
}

TEST(DeviceOps, ASliceThatStartsInsideATileGoesThroughRows) {
  EXPECT_THAT(names({Slice{{0, 16}, {1, 1}}, {tiles({64, 64})}, {tiles({64, 32})}}),
              ElementsAre("UntilizeCodegen", "Slice", "Tilize"));
}

TEST(Errors, AnL1OverflowNamesTheOpEachOccupantTheNeedTheLimitAndAFix) {
  DeviceOp op = matmul_launch(2048, 2048, 2048);
  MatmulConfig config{MatmulVariant::Multicast2d, {8, 8}, 32, 8, 8, 8, 8, 2, 2};
  op.params = Matmul{config};
  EXPECT_THAT(error_of(op), AllOf(HasSubstr("Matmul of 2048x2048"), HasSubstr("needs 2,228,224 B"),
                                  HasSubstr("1,393,312 B are free"), HasSubstr("buffer in0"), HasSubstr("buffer in1"),
                                  HasSubstr("buffer out"), HasSubstr("in0_block_w=16 would fit")));
  config.in0_block_w = 16;
  op.params = Matmul{config};
  EXPECT_EQ(error_of(op), "nothing was thrown");
}

TEST(Errors, AnIllegalConfigNamesTheRuleThatItBreaks) {
  DeviceOp op = matmul_launch(256, 256, 256);
  op.params = Matmul{MatmulConfig{MatmulVariant::Multicast2d, {8, 8}, 3}};
  EXPECT_EQ(error_of(op), "in0_block_w=3 does not divide K in tiles=8");
  op.params = Matmul{MatmulConfig{MatmulVariant::Multicast2d, {8, 8}, 1, 4, 4, 4, 4, 4, 4}};
  EXPECT_THAT(error_of(op), HasSubstr("does not fit Dst"));
  op.params = Matmul{MatmulConfig{MatmulVariant::Multicast2d, {8, 8}, 1, INT32_MAX}};
  EXPECT_THAT(error_of(op), HasSubstr("far past the output"));
  op.inputs[1] = tiles({512, 256});
  EXPECT_EQ(error_of(op), "cannot multiply 256x256 by 512x256");
}

}  // namespace
}  // namespace tensim::kernels::testing
