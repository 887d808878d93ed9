// Whole graphs: the examples, those in graphs/, and Tenstorrent's own where ../shared/data/ttir is present.
#include <algorithm>

#include "../published_data.h"
#include "model_file.h"

namespace tensim::compiler {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> graphs_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".mlir") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

int64_t count_steps(const Executable& executable, const std::string& name) {
  return std::ranges::count(executable.steps, name, &Step::ttnn_op);
}

void expect_runnable(const fs::path& path, const sim::Board& board, const CompileOptions& options = {}) {
  SCOPED_TRACE(path.filename().string() + " on " + board.name);
  Executable executable;
  ASSERT_EQ(error_from([&] { executable = compile(path, board, options); }), "no error");
  EXPECT_FALSE(executable.steps.empty());
  std::vector<bool> made(executable.tensors.size());
  for (const Instruction& instruction : executable.instructions) {
    if (std::holds_alternative<kernels::DeviceWork>(instruction.computation.work)) continue;
    for (const TensorId on_host : instruction.outputs) made[on_host] = true;
  }
  for (const Step& step : executable.steps) {
    for (const TensorId input : step.inputs) {
      const bool is_ready = made[input] || executable.tensors[input].role != TensorRole::Intermediate;
      EXPECT_TRUE(is_ready) << step.source.location;
    }
    for (const TensorId output : step.outputs) made[output] = true;
    const bool may_be_a_view = step.ttnn_op == "ttnn.reshape" || step.ttnn_op == "ttnn.permute";
    EXPECT_TRUE(may_be_a_view || !step.device_ops.empty()) << step.ttnn_op << " at " << step.source.location;
    EXPECT_FALSE(step.source.name.empty());
  }
}

TEST(Graphs, OursCompileForBothChips) {
  for (const std::string folder : {"models", "tests/compiler/graphs"}) {
    for (const fs::path& path : graphs_in(fs::path(TENSIM_SOURCE_DIR) / folder)) {
      expect_runnable(path, sim::load_board("n150"));
      expect_runnable(path, sim::load_board("p150"), {.const_eval = false});
    }
  }
}

class VendorGraphs : public testing::Test {
 protected:
  static fs::path folder() { return published_path("ttir"); }
  static Executable on_n150(const std::string& name) { return compile(folder() / name, sim::load_board("n150"), {}); }

  void SetUp() override { TENSIM_NEEDS_DATA("ttir"); }
};

TEST_F(VendorGraphs, EveryGraphCompilesForBothChips) {
  for (const fs::path& path : graphs_in(folder())) {
    if (path.filename().string().find("_tp_") != std::string::npos) {
      EXPECT_THAT(error_from([&] { on_n150(path.filename()); }), testing::HasSubstr("It would fit bh_galaxy, galaxy"));
      for (const char* board : {"t3000", "p150x8"}) expect_runnable(path, sim::load_board(board));
      continue;
    }
    for (const char* board : {"n150", "p150"}) expect_runnable(path, sim::load_board(board));
  }
}

TEST_F(VendorGraphs, ResNet50StaysFlattenedBetweenItsConvolutions) {
  for (const char* name : {"resnet_hf.mlir", "resnet50_xla.mlir"}) {
    const Executable resnet = on_n150(name);
    EXPECT_EQ(count_steps(resnet, "ttnn.conv2d"), 53);
    EXPECT_LE(count_steps(resnet, "ttnn.permute") + count_steps(resnet, "ttnn.reshape"), 6);
    EXPECT_EQ(resnet.batch, 8);
    // 25.6 million weights of two bytes, and the activations of 8 images.
    EXPECT_THAT(resnet.dram_peak.count, testing::AllOf(testing::Gt(51'000'000), testing::Lt(250'000'000)));
  }
}

TEST_F(VendorGraphs, LlamaDecodeHasItsWeightsInBfp8AndTwoCaches) {
  const Executable llama = on_n150("llama_3_2_1b_decode_layer.mlir");
  const auto has_bfp8_weights = [](const Step& step) {
    return step.ttnn_op == "ttnn.matmul" && step.call.inputs[1].dtype == kernels::DataType::Bfp8;
  };
  // Two for attention, whose query, key and value are one product, three for the MLP and the head.
  EXPECT_EQ(std::ranges::count_if(llama.steps, has_bfp8_weights), 6);
  EXPECT_EQ(std::ranges::count(llama.tensors, TensorRole::State, &Tensor::role), 2);
  EXPECT_EQ(llama.batch, 32);
  EXPECT_TRUE(llama.host_ops.empty());
}

}  // namespace
}  // namespace tensim::compiler
