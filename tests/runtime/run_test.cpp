#include "runtime/simulate/run.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/mp11/algorithm.hpp>
#include <limits>
#include <nlohmann/json.hpp>

#include "generated/all_ops.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/profile/profile_file.h"
#include "support.h"

namespace tensim::runtime {
namespace {

using namespace kernels;
using compiler::TensorRole;
using test::error_of;
using testing::HasSubstr;

compiler::Step unary_step(UnaryFunction function, const Shape& shape, const std::string& name) {
  const DeviceOp op{Unary{{{function}}}, {{shape}}, {{shape}}};
  return {.ttnn_op = "ttnn.unary", .source = {name, "model.mlir:7"}, .call = {op, *op.as<Unary>()}, .device_ops = {op}};
}

compiler::Executable three_ops() {
  return {.name = "three",
          .tensors = {{{{10, 50}}, TensorRole::Input},
                      {{{64, 64}}, TensorRole::Parameter},
                      {{{64, 64}}, TensorRole::State},
                      {{{3, 5}, DataType::Float32}, TensorRole::Intermediate}},
          .arguments = {0, 1, 2},
          .results = {2, 3},
          .steps = {unary_step(UnaryFunction::Relu, {64, 64}, "first"),
                    unary_step(UnaryFunction::Exp, {512, 512}, "second"),
                    unary_step(UnaryFunction::Relu, {64, 64}, "third"),
                    {.ttnn_op = "ttnn.reshape"}},
          .host_ops = {{"ttnn.full", {"mask", "model.mlir:3"}}}};
}

TEST(Run, SimulatesIdenticalOpsOnce) {
  const Profile profile = run(three_ops(), sim::load_board("n150"), {});
  ASSERT_EQ(profile.ops.size(), 3);
  EXPECT_EQ(profile.simulations.size(), 2);
  EXPECT_EQ(profile.ops[0].simulation, profile.ops[2].simulation);
  EXPECT_EQ(profile.ops[2].source.name, "third");
}

TEST(Run, TotalIsKernelsPlusGaps) {
  const Profile profile = run(three_ops(), sim::load_board("n150"), {});
  double kernel_ns = 0;
  double gap_ns = 0;
  for (const ProfiledOp& op : profile.ops) {
    kernel_ns += profile.simulation_of(op).kernel_ns;
    gap_ns += op.gap_ns;
  }
  EXPECT_GT(gap_ns, 0);
  EXPECT_DOUBLE_EQ(profile.kernel_ns, kernel_ns);
  EXPECT_NEAR(profile.total_ns, kernel_ns + gap_ns, 1e-6);
}

TEST(Run, TraceShortensTheGapsOfManySmallOpsAndNotTheirKernels) {
  compiler::Executable executable{.steps = std::vector(50, unary_step(UnaryFunction::Relu, {32, 32}, "small"))};
  const sim::Board board = sim::load_board("n150");
  const Profile eager = run(executable, board, {});
  const Profile traced = run(executable, board, {.traced = true});
  EXPECT_EQ(traced.kernel_ns, eager.kernel_ns);
  EXPECT_LT(traced.total_ns, eager.total_ns);
  EXPECT_EQ(eager.ops.back().bound, Bound::Dispatch);
}

TEST(Run, OnlyUnpaddedInputsAndResultsCrossPcie) {
  const Profile profile = run(three_ops(), sim::load_board("n150"), {});
  EXPECT_EQ(profile.inputs.size, Bytes(10 * 50 * 2));
  EXPECT_EQ(profile.outputs.size, Bytes(3 * 5 * 4));
  EXPECT_GT(profile.inputs.ns, profile.outputs.ns);
}

TEST(Run, JobsDoNotChangeTheResult) {
  const sim::Board board = sim::load_board("p150");
  EXPECT_EQ(serialize(run(three_ops(), board, {.parallelism = {1}})),
            serialize(run(three_ops(), board, {.parallelism = {3}})));
}

TEST(Run, NamesTheSourceOfAnOpThatCannotRun) {
  compiler::Executable executable = three_ops();
  const MatmulConfig too_large{MatmulVariant::Multicast2d, {1, 1}, 64, 64, 64, 64, 64};
  const TensorSpec square{{2048, 2048}};
  executable.steps[1].device_ops = {{Matmul{too_large}, {square, square}, {square}}};
  EXPECT_THAT(error_of([&] { run(executable, sim::load_board("n150"), {}); }),
              testing::AllOf(HasSubstr("model.mlir:7"), HasSubstr("second"), HasSubstr("L1")));
}

TEST(Bottleneck, IsTheSaturatedResourceOrElseTheWaitForTheNoc) {
  EXPECT_EQ(bound({.compute = 0.9, .dram = 0.3, .data_mover = 1}, 100, 1), Bound::Compute);
  EXPECT_EQ(bound({.compute = 0.2, .dram = 0.8, .data_mover = 1}, 100, 1), Bound::Dram);
  EXPECT_EQ(bound({.compute = 0.2, .dram = 0.3, .link = 0.9}, 100, 1), Bound::Noc);
  EXPECT_EQ(bound({.compute = 0.2, .dram = 0.3, .data_mover = 0.9}, 100, 1), Bound::Noc);
  EXPECT_EQ(bound({.compute = 0.5, .dram = 0.1, .data_mover = 0.2}, 100, 1), Bound::Compute);
  EXPECT_EQ(bound({.compute = 0.9}, 100, 101), Bound::Dispatch);
}

TEST(Bottleneck, OneRowInATileWastesTheOther31) {
  EXPECT_DOUBLE_EQ(padding_waste({Unary{}, {{{1, 64}}}, {{{1, 64}}}}), 31.0 / 32);
}

TEST(Bottleneck, ARiscsDurationSpansAllCores) {
  sim::RunStats stats{.cores = {{.riscs = {sim::TimeSplit{Cycles(10), Cycles(50)}}},
                                {.riscs = {sim::TimeSplit{Cycles(30), Cycles(90)}}}}};
  EXPECT_EQ(risc_duration(stats, sim::Risc::Brisc), Cycles(80));
  EXPECT_FALSE(risc_duration(stats, sim::Risc::Math));
}

class SavedProfile : public testing::Test {
 protected:
  std::string error_after(const std::string& old_text, const std::string& new_text) {
    return error_of([&] {
      load_profile(folder_.write("p.json", boost::replace_first_copy(serialize(profile_), old_text, new_text)));
    });
  }

  test::ScratchFolder folder_;
  Profile profile_ = run(three_ops(), sim::load_board("n150"), {.compile = {.weight_dtype = DataType::Bfp4}});
};

TEST_F(SavedProfile, LoadsBackWholeWithEveryKindOfOp) {
  const TensorSpec sharded{{2, 64},
                           DataType::Bfp8,
                           Layout::Tile,
                           {BufferType::L1, MemoryLayout::BlockSharded, ShardSpec{{{{1, 2}, {3, 4}}}, 32, 64, true}},
                           {64, 64}};
  boost::mp11::mp_for_each<AllDeviceOps>([&](const auto& params) {
    Simulation& simulation = profile_.simulations.emplace_back(DeviceOp{params, {sharded}, {sharded}});
    if (group_of(simulation.spec) != nullptr) simulation.stats.chips.resize(1);
  });
  profile_.simulations.push_back(
      {{Unary{{{UnaryFunction::Clamp, {-std::numeric_limits<double>::infinity(), 0.1}}}}, {sharded}, {sharded}}});

  const Profile loaded = load_profile(folder_.write("p.json", serialize(profile_)));
  EXPECT_EQ(serialize(loaded), serialize(profile_));
  ASSERT_EQ(loaded.simulations.size(), profile_.simulations.size());
  for (size_t index = 0; index < loaded.simulations.size(); ++index)
    EXPECT_TRUE(loaded.simulations[index].spec == profile_.simulations[index].spec) << index;
  EXPECT_EQ(loaded.total_ns, profile_.total_ns);
  EXPECT_EQ(loaded.options.weight_dtype, DataType::Bfp4);
  EXPECT_EQ(loaded.host_ops.at(0).source.name, "mask");
  EXPECT_EQ(loaded.simulations[1].stats.cores.back().riscs[0]->waiting_for_noc,
            profile_.simulations[1].stats.cores.back().riscs[0]->waiting_for_noc);
}

TEST_F(SavedProfile, OfAnotherVersionOrProgramIsRefused) {
  EXPECT_THAT(error_after(fmt::format("\"version\":{}", kProfileVersion), "\"version\":99"),
              HasSubstr("version 99, and this tensim reads versions 2 to"));
  EXPECT_THAT(error_after("tensim-profile", "other"), HasSubstr("is not a tensim profile"));
  EXPECT_THAT(error_of([&] { load_profile(folder_.write("list.json", "[1]")); }), HasSubstr("is not a tensim profile"));
}

TEST_F(SavedProfile, OfVersion2StillOpensWhole) {
  const char* const path = TENSIM_SOURCE_DIR "/tests/released/profile_2.json";
  const Profile loaded = load_profile(path);
  nlohmann::json old = nlohmann::json::parse(std::ifstream(path));
  old.erase("version");
  // These say nothing that a device op of version 3 does not: a norm's operands have names, and the rest never varied.
  const auto has_moved = testing::ContainsRegex("/(LayerNorm/has_[a-z]+|Conv2d/tuning|Pool2d/after_halo)$");
  for (const nlohmann::json& change : nlohmann::json::diff(old, nlohmann::json::parse(serialize(loaded)))) {
    if (change["op"] != "add") EXPECT_THAT(change["path"].get<std::string>(), has_moved) << change;
  }
}

TEST_F(SavedProfile, OfVersion2KeepsWhichOperandsANormHad) {
  const TensorSpec x{{32, 64}};
  nlohmann::json old = nlohmann::json::parse(serialize(DeviceOp{LayerNorm{}, {x, x}, {x}}));
  old.erase("omitted");
  old["version"] = 2;
  old["params"]["LayerNorm"].update({{"has_residual", false}, {"has_weight", false}, {"has_bias", true}});
  const DeviceOp op = parse_spec(old.dump(), "SPEC");
  EXPECT_TRUE(op.has(LayerNorm::Bias) && !op.has(LayerNorm::Weight) && !op.has(LayerNorm::Residual));
  EXPECT_TRUE(parse_spec(serialize(op), "SPEC") == op);
}

TEST_F(SavedProfile, DamageIsNamedWithItsPlace) {
  EXPECT_THAT(error_after("\"Relu\"", "\"Rely\""),
              HasSubstr("/simulations/0/spec/params/Unary/chain/0/function should be"));
  EXPECT_THAT(error_after("\"gap_ns\"", "\"gap\""), HasSubstr("/ops/0/gap_ns is missing"));
  EXPECT_THAT(error_after("\"simulation\":0", "\"simulation\":-1"), HasSubstr("/ops/0/simulation should be"));
  EXPECT_THAT(error_after("\"reads\":[]", "\"reads\":[0]"), HasSubstr("/ops/0/reads names an op that does not"));
  EXPECT_THAT(error_after("\"shape\":[64,64]", "\"shape\":[-1]"), HasSubstr("/simulations/0/spec/inputs is empty, or"));
  EXPECT_THAT(error_after("\"simulation\":0", "\"simulation\":9"), HasSubstr("past the end"));
  EXPECT_THAT(error_of([&] { load_profile(folder_.write("cut.json", serialize(profile_).substr(0, 500))); }),
              HasSubstr("It is damaged"));
  EXPECT_THAT(error_of([&] { load_profile(folder_.write("deep.json", std::string(100'000, '['))); }),
              HasSubstr("nested more than 32 deep"));
}

}  // namespace
}  // namespace tensim::runtime
