#include "runtime/simulate/replays.h"

#include "runtime/model/model.h"
#include "runtime/model/overrides_file.h"
#include "sim/board/board_changes.h"
#include "support.h"

namespace tensim::runtime {
namespace {

using testing::HasSubstr;

Profile profile_of(const std::string& file, int level, const sim::Board& board = sim::load_board("n150")) {
  Simulations simulations(board, {}, /*exact=*/false);
  const RunOptions options{.compile = {.level = level}, .traced = true};
  return run(Model({file}).compile(simulations, options), simulations, options);
}

const std::string kBlock = TENSIM_SOURCE_DIR "/models/transformer_block.mlir";

TEST(Replay, KeepsAChangedBoardAndItsGrid) {
  const std::array changes = {sim::BoardChange{"dram.bank_gb_per_s", 5}};
  const Profile profile = profile_of(kBlock, 0, sim::load_board("p150", changes).with_grid({5, 4}));
  EXPECT_EQ(run_again(profile, {}).wait().total_ns, profile.total_ns);
  EXPECT_EQ(record_op(profile, profile.simulations[1], {}).wait().duration, profile.simulations[1].stats.duration);
}

TEST(Replay, EachRunnerUpsPinGivesThatChoiceAndSurvivesItsFile) {
  const Profile profile = profile_of(TENSIM_SOURCE_DIR "/models/decode_mlp.mlir", 2);
  const auto output_of = [](const compiler::Alternative& choice) { return choice.text.substr(choice.text.find("->")); };
  int tried = 0;
  for (const compiler::PlacementDecision& decision : explain_again(profile).wait().placements) {
    if (decision.runners_up.empty()) continue;
    compiler::Override pin = decision.runners_up.back().pin;
    pin.match = decision.id;
    const Profile pinned = run_again(profile, parse_overrides(serialize(std::vector{pin}), "pins")).wait();
    const std::vector<compiler::PlacementDecision> after = explain_again(pinned).wait().placements;
    EXPECT_EQ(output_of(std::ranges::find(after, decision.id, &compiler::PlacementDecision::id)->chosen),
              output_of(decision.runners_up.back()));
    ++tried;
  }
  EXPECT_GE(tried, 3);
}

TEST(Replay, ALaterPinKeepsTheFormatOfAnEarlierOne) {
  const std::vector<compiler::Override> merged =
      with_pin({{.match = "a", .grid = GridSize{2, 2}, .dtype = kernels::DataType::Bfp8},
                {.match = "a", .memory = kernels::BufferType::L1}},
               {.match = "a", .memory = kernels::BufferType::Dram});
  EXPECT_EQ(serialize(merged),
            "{\"version\": 1, \"ops\": [\n  {\"match\":\"a\",\"dtype\":\"bfp8\"},\n  "
            "{\"match\":\"a\",\"memory\":\"dram\"}\n]}\n");
}

TEST(Profile, KnowsWhatEachOpReadsAndWhatFusedIntoIt) {
  const Profile profile = profile_of(TENSIM_SOURCE_DIR "/models/mlp.mlir", 1);
  EXPECT_TRUE(profile.ops[0].reads.empty());
  for (size_t op = 1; op < profile.ops.size(); ++op) EXPECT_EQ(profile.ops[op].reads, std::vector{op - 1});
  EXPECT_THAT(profile.ops[0].fusions, testing::Contains("activation"));
}

TEST(Profile, KeepsItsGraphWithoutTheWeightsInIt) {
  const test::ScratchFolder folder;
  std::string weights;
  for (int index = 0; index < 64 * 64; ++index) weights += index % 2 == 0 ? "803F" : "C03F";
  const std::string text = R"(func.func @main(%x: tensor<64x64xbf16>) -> tensor<64x64xbf16> {
    %w = "ttir.constant"() {value = dense<"0x)" +
                           weights + R"("> : tensor<64x64xbf16>} : () -> tensor<64x64xbf16>
    %y = "ttir.matmul"(%x, %w) : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xbf16>
    return %y : tensor<64x64xbf16>
  }
  {-# dialect_resources: {builtin: {unused: "0x04000000803FC03F"}} #-})";
  const Profile profile = profile_of(folder.write("secret.mlir", text), 0);
  EXPECT_THAT(profile.graph->text, testing::Not(HasSubstr("803FC03F")));
  const Profile again = run_again(profile, {}).wait();
  EXPECT_EQ(again.total_ns, profile.total_ns);
  EXPECT_EQ(again.ops[0].source.location, "secret.mlir:3");
}

}  // namespace
}  // namespace tensim::runtime
