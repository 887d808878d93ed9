#include "compiler/outline.h"
#include "model_file.h"

namespace tensim::compiler {
namespace {

using kernels::DataType;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr int64_t kTile = 2048;  // In bf16.

constexpr const char* kProjection = R"(
func.func @main(%x: tensor<64x128xbf16> {$input},
                %w: tensor<256x128xbf16> {$parameter, ttir.name = "model.up_proj.weight"}) -> tensor<64x256xbf16> {
  %y = "ttir.matmul"(%x, %w) <{transpose_b = true}>
      : (tensor<64x128xbf16>, tensor<256x128xbf16>) -> tensor<64x256xbf16> loc("dot.7")
  return %y : tensor<64x256xbf16>
})";

constexpr const char* kConvolution = R"(
func.func @main(%x: tensor<1x32x32x64xbf16> {$input}, %w: tensor<64x64x3x3xbf16> {$parameter})
    -> tensor<1x32x32x64xbf16> {
  %y = "ttir.conv2d"(%x, %w) <{padding = 1 : i32}>
      : (tensor<1x32x32x64xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x32x32x64xbf16>
  return %y : tensor<1x32x32x64xbf16>
})";

TEST(Compile, AWeightIsTransposedOnceAndOnlyThatFormIsKept) {
  const Executable executable = compile_text(kProjection);
  ASSERT_THAT(names_of(executable.steps), ElementsAre("ttnn.matmul"));
  const Step& step = executable.steps[0];
  EXPECT_THAT(step.call.inputs[1].shape, ElementsAre(128, 256));
  EXPECT_EQ(executable.tensors[step.inputs[1]].role, TensorRole::Constant);
  EXPECT_EQ(step.device_ops.size(), 1);
  EXPECT_EQ(step.outputs, executable.results);
  EXPECT_EQ(executable.ops_evaluated_once, 1);
  EXPECT_EQ(executable.batch, 64);
  EXPECT_EQ(executable.dram_peak.count, (2 * 4 + 4 * 8 + 2 * 8) * kTile);
}

// Each layer has a weight of 4 by 4 tiles, and the head one of 4 by 8.
std::string stack_of(int layers) {
  const char* parameter = "{ttcore.argument_type = #ttcore.argument_type<parameter>}";
  std::string weights;
  std::string body;
  for (int layer = 0; layer < layers; ++layer) {
    weights += fmt::format(", %w{}: !w {}", layer, parameter);
    body += fmt::format(R"(%p{0} = "ttir.matmul"(%x{0}, %w{0}) : (!x, !w) -> !x
                           %s{0} = "ttir.sigmoid"(%p{0}) : (!x) -> !x
                           %x{1} = "ttir.multiply"(%s{0}, %p{0}) : (!x, !x) -> !x
                           )",
                        layer, layer + 1);
  }
  return fmt::format(R"(!x = tensor<64x128xbf16>
                        !w = tensor<128x128xbf16>
                        !y = tensor<64x256xbf16>
                        func.func @main(%x0: !x, %head: tensor<128x256xbf16> {}{}) -> !y {{
                          {}%y = "ttir.matmul"(%x{}, %head) : (!x, tensor<128x256xbf16>) -> !y
                          return %y : !y
                        }})",
                     parameter, weights, body, layers);
}

TEST(Compile, AFootprintCountsTheLayersThatItDoesNotLower) {
  for (const int layers : {2, 20, 21}) {
    const Footprint found = footprint({"stack", stack_of(layers)}, sim::load_board("n150"), {.level = 1});
    const Executable whole = compile_text(stack_of(layers), {.level = 1});
    EXPECT_EQ(found.weights.count, (layers * 16 + 32) * kTile);
    EXPECT_EQ(found.weights + found.activations, whole.dram_peak);
  }
}

TEST(Compile, ManyLayersGetTheFusionsThatAFewDo) {
  const size_t of_two = compile_text(stack_of(2), {.level = 1}).steps.size();
  EXPECT_LT(of_two, 2 * 3 + 1);
  EXPECT_EQ(compile_text(stack_of(20), {.level = 1}).steps.size() - 1, 10 * (of_two - 1));
}

TEST(Compile, OptionsReachTheCall) {
  const Executable executable = compile_text(
      kProjection, {.weight_dtype = DataType::Bfp4, .fidelity = kernels::MathFidelity::LoFi, .fp32_dest_acc = false});
  const kernels::Call& call = executable.steps.at(0).call;
  EXPECT_EQ(call.inputs[0].dtype, DataType::BFloat16);
  EXPECT_EQ(call.inputs[1].dtype, DataType::Bfp4);
  EXPECT_EQ(call.compute, (kernels::ComputeConfig{.fidelity = kernels::MathFidelity::LoFi, .packer_l1_acc = true}));
}

TEST(Compile, WithoutConstEvalWeightsArePreparedInEachIteration) {
  const Executable projection = compile_text(kProjection, {.const_eval = false, .weight_dtype = DataType::Bfp8});
  EXPECT_THAT(names_of(projection.steps), ElementsAre("ttnn.permute", "ttnn.typecast", "ttnn.matmul"));
  EXPECT_EQ(projection.ops_evaluated_once, 0);
  EXPECT_THAT(names_of(compile_text(kConvolution, {.const_eval = false}).host_ops),
              ElementsAre("ttnn.prepare_conv_weights"));
}

TEST(Compile, ConvolutionWeightsAreAMatrix) {
  const Executable executable = compile_text(kConvolution);
  ASSERT_THAT(names_of(executable.steps), ElementsAre("ttnn.reshape", "ttnn.conv2d", "ttnn.reshape"));
  EXPECT_THAT(executable.steps[1].call.inputs[1].shape, ElementsAre(1, 1, 3 * 3 * 64, 64));
  EXPECT_THAT(executable.host_ops, IsEmpty());
  // Tiled as they come, the weights alone would take this much.
  EXPECT_LT(executable.dram_peak.count, 64 * 64 * kTile);
}

TEST(Compile, IntermediatesAreFreedAndViewsTakeNoMemory) {
  const Executable executable = compile_text(R"(
    func.func @main(%x: tensor<64x32xbf16>) -> tensor<2x32x32xbf16> {
      %0 = "ttir.exp"(%x) : (tensor<64x32xbf16>) -> tensor<64x32xbf16>
      %1 = "ttir.sin"(%0) : (tensor<64x32xbf16>) -> tensor<64x32xbf16>
      %2 = "ttir.reshape"(%1) : (tensor<64x32xbf16>) -> tensor<2x32x32xbf16>
      %3 = "ttir.cos"(%2) : (tensor<2x32x32xbf16>) -> tensor<2x32x32xbf16>
      return %3 : tensor<2x32x32xbf16>
    })");
  EXPECT_THAT(executable.steps.at(2).device_ops, IsEmpty());
  // The input, and one op's operand and result.
  EXPECT_EQ(executable.dram_peak.count, 3 * 2 * kTile);
}

TEST(Compile, ACacheIsStateAndIsReadBeforeItIsOverwritten) {
  // Erasing the two permutes leaves exp reading the cache itself, from below the update.
  const Executable executable = compile_text(R"(
    !cache = tensor<1x1x32x32xbf16>
    func.func @main(%cache: !cache {$parameter}, %new: !cache) -> (!cache, !cache) {
      %0 = "ttir.permute"(%cache) <{permutation = array<i64: 0, 1, 3, 2>}> : (!cache) -> !cache
      "ttir.fill_cache"(%cache, %new) : (!cache, !cache) -> ()
      %1 = "ttir.permute"(%0) <{permutation = array<i64: 0, 1, 3, 2>}> : (!cache) -> !cache
      %2 = "ttir.exp"(%1) : (!cache) -> !cache
      return %cache, %2 : !cache, !cache
    })");
  EXPECT_THAT(names_of(executable.steps), ElementsAre("ttnn.exp", "ttnn.fill_cache"));
  EXPECT_EQ(executable.tensors[executable.arguments[0]].role, TensorRole::State);
  EXPECT_EQ(executable.results[0], executable.arguments[0]);
}

TEST(Compile, StepsTakeTheBestNameAndPlaceThatTheGraphGives) {
  const Source weighted = compile_text(kProjection).steps.at(0).source;
  EXPECT_EQ(weighted.name, "model.up_proj");
  EXPECT_EQ(weighted.location, "model.mlir:4");

  const Executable executable = compile_text(R"(!t = tensor<32x32xbf16>
    func.func @main(%x: !t) -> !t {
      %0 = "ttir.exp"(%x) : (!t) -> !t loc("exp_1"("nn.Softmax::attention"("nn.Layer::0"("nn.Model::"))))
      %1 = "ttir.sin"(%0) : (!t) -> !t loc("rotate"("/home/user/llama.py":88:4))
      %2 = "ttir.cos"(%1) : (!t) -> !t loc("\1B[2Jclear")
      %3 = "ttir.neg"(%2) : (!t) -> !t loc(unknown)
      return %3 : !t
    })");
  ASSERT_EQ(executable.steps.size(), 4);
  EXPECT_EQ(executable.steps[0].source.name, "0.attention");
  EXPECT_EQ(executable.steps[1].source.name, "rotate");
  EXPECT_EQ(executable.steps[1].source.location, "llama.py:88");
  EXPECT_EQ(executable.steps[2].source.name, "?[2Jclear");
  EXPECT_EQ(executable.steps[3].source.name, "neg");
  EXPECT_EQ(executable.steps[3].source.location, "model.mlir:6");
}

TEST(Compile, ReadsAFileSavedOnWindows) {
  std::string text = "\xEF\xBB\xBF// A comment.";
  for (const char character : std::string(kProjection)) text += character == '\n' ? "\r\n" : std::string(1, character);
  EXPECT_EQ(compile_text(text).steps.at(0).source.location, "model.mlir:4");
}

}  // namespace
}  // namespace tensim::compiler
