// Rows as ttnn 0.81 writes them, and from chips with any number of cores.
#include "../runtime/support.h"
#include "analysis/compare/compare.h"

namespace tensim::analysis {
namespace {

using namespace runtime;
using namespace runtime::test;
using testing::HasSubstr;

Comparison compared(const SampleRow& row, const char* board = nullptr) {
  return compare_rows(ScratchFolder().write("ops.csv", sample_csv({row})),
                      {.board = board != nullptr ? std::optional(sim::load_board(board)) : std::nullopt});
}

SampleTensor rows(std::string sizes, std::string dtype = "BFLOAT16") {
  return {.sizes = std::move(sizes), .dtype = std::move(dtype), .layout = "ROW_MAJOR"};
}
SampleTensor indices(std::string sizes) { return {.sizes = std::move(sizes), .dtype = "UINT32"}; }

TEST(NewerOps, AreTimedWithSimilarKernelsAndSaySo) {
  const SampleTensor x{"2,4,64,128"};
  const SampleTensor wide{"1,1,32,4096"};
  const SampleTensor part{"1,1,32,1024"};
  const SampleTensor shards{"1,1,32,1024", "L1_WIDTH_SHARDED"};
  for (const SampleRow& row :
       std::vector<SampleRow>{{"RandDeviceOperation", "", {}, {x}},
                              {"PowIntDeviceOperation", "", {indices(x.sizes)}, {indices(x.sizes)}},
                              {"RMSAllGatherDeviceOperation", "", {shards, part}, {shards}, 8},
                              {"FusedRMSNormPreAllGatherDeviceOperation", "", {part}, {{"1,1,32,32"}}},
                              {"HighBwAllGatherDeviceOperation", "", {part}, {wide}},
                              {"ReduceScatterMinimalDirectDeviceOperation", "", {wide}, {part}},
                              {"AllReduceAsyncDeviceOperation", "'ring_size': '4'", {shards}, {shards}, 8},
                              {"PointToPointOp",
                               "'send_coord': 'MeshCoordinate([0; 3])'; 'receive_coord': 'MeshCoordinate([0; 1])'",
                               {part},
                               {part, part}}}) {
    const ComparedRow result = compared(row, "t3000").rows.at(0);
    EXPECT_GT(result.simulated_ns, 0) << row.code << ": " << result.remark;
    EXPECT_THAT(result.remark, HasSubstr("timed")) << row.code;
  }
}

TEST(NewerOps, ThoseThatChooseTokensHaveKernelsOfTheirOwn) {
  const SampleTensor wide{"1,1,32,4096"};
  const SampleTensor chosen = rows("1,1,32,32", "UINT32");
  const SampleTensor users = rows("1,1,1,32", "UINT32");
  for (const auto& [row, cores] : std::vector<std::pair<SampleRow, int>>{
           {{"ArgMaxNCDeviceOperation", "'dim': '1'", {{"2,4,64,128"}}, {indices("2,1,64,128")}}, 16},
           {{"TopKDeviceOperation", "'k': '32'", {wide}, {{"1,1,32,32"}, indices("1,1,32,32")}, 17}, 17},
           {{"TopkRoutePrepDeviceOperation", "", {wide}, {rows(wide.sizes)}}, 16},
           {{"TopkLargeIndicesDeviceOperation", "", {rows(wide.sizes)}, {chosen}}, 64},
           {{"TopkRouteFinishDeviceOperation", "", {wide, chosen}, {{"1,1,32,32"}, indices("1,1,32,32")}}, 2},
           {{"ManualSeedDeviceOperation", "", {users, users}, {}, 32}, 32}}) {
    const ComparedRow result = compared(row, "p150").rows.at(0);
    EXPECT_EQ(result.remark, "") << row.code;
    EXPECT_EQ(result.simulated_cores, cores) << row.code;
  }
}

TEST(NewerOps, NormsOverChipsAndRowMajorOperandsHaveKernelsOfTheirOwn) {
  const SampleTensor part{"1,1,128,1024"};
  const SampleTensor shards{"1,1,32,1024", "L1_WIDTH_SHARDED"};
  const SampleTensor own{"1,1,32,32", "L1_WIDTH_SHARDED"};
  const SampleTensor gathered{"1,1,32,128", "L1_WIDTH_SHARDED"};
  const SampleTensor weight = rows("1,1,32,32");
  const SampleTensor positions = rows("1,1,1,32", "INT32");
  const std::string rms = "'norm_type': 'LayerNormType::RMSNORM'";
  const std::string stage = rms + "; 'distributed_norm_stage': 'DistributedLayerNormStage::";
  for (const SampleRow& row : std::vector<SampleRow>{
           {"LayerNormPreAllGatherDeviceOperation", rms, {part}, {{"1,1,128,32"}}},
           {"LayerNormPostAllGatherDeviceOperation", rms, {part, {"1,1,128,128"}, weight}, {part}},
           {"LayerNormDeviceOperation", stage + "PRE_ALL_GATHER'", {shards, shards}, {own}, 8},
           {"LayerNormDeviceOperation", stage + "POST_ALL_GATHER'", {shards, weight, gathered}, {shards}, 8},
           {"BinaryNgDeviceOperation", "'binary_op_type': 'BinaryOpType::ADD'", {positions, positions}, {positions}},
           {"PlusOneDeviceOperation", "", {positions}, {positions}}}) {
    const ComparedRow result = compared(row, "t3000").rows.at(0);
    EXPECT_GT(result.simulated_ns, 0) << row.code << ": " << result.remark;
    EXPECT_THAT(result.remark, ::testing::Not(HasSubstr("timed"))) << row.code;
  }
}

TEST(NewerOps, ABinaryRowNeedNotPrintItsScalar) {
  const auto time_of = [](const std::string& attributes, size_t inputs) {
    const SampleTensor x{"1,1,1024,1024"};
    const std::string all = "'binary_op_type': 'BinaryOpType::MUL'" + attributes;
    return compared({"BinaryNgDeviceOperation", all, std::vector(inputs, x), {x}}).rows.at(0).simulated_ns;
  };
  const std::optional<double> printed = time_of("; 'scalar': '0.5'", 1);
  ASSERT_TRUE(printed);
  EXPECT_EQ(time_of("", 1), printed);
  EXPECT_EQ(time_of("; 'input_layout_b': 'Layout::INVALID'", 2), printed);
  EXPECT_GT(time_of("; 'input_layout_b': 'Layout::TILE'", 2), printed);
}

std::string board_for(const char* architecture, const char* cores, const char* named, const std::string& last = "") {
  SampleRow row = unary_row("RELU");
  row.architecture = architecture;
  row.available_cores = cores;
  row.cores = 4;
  if (!last.empty()) row.attributes += fmt::format("; 'worker_grid': '{{[0-0 - {}]}}'", last);
  const BoardSummary board = compared(row, named).board;
  return fmt::format("{} {}x{}", board.name, board.grid.x, board.grid.y);
}

TEST(CoreCounts, DecideTheHarvestingOfEitherChip) {
  EXPECT_EQ(board_for("blackhole", "130", "p150"), "p150 13x10");
  EXPECT_EQ(board_for("blackhole", "120", "p100a"), "p100a 12x10");
  EXPECT_EQ(board_for("blackhole", "140", "p300"), "p300 14x10");
  EXPECT_EQ(board_for("blackhole", "130", nullptr), "p150_130 13x10");
  EXPECT_EQ(board_for("blackhole", "120", nullptr), "bh_galaxy 12x10");
  EXPECT_EQ(board_for("blackhole", "500", "p150"), "p150 14x10");
  EXPECT_EQ(board_for("wormhole_b0", "63", "n150"), "n150 7x9");
  EXPECT_EQ(board_for("wormhole_b0", "72", "n300"), "n300 8x9");
  EXPECT_EQ(board_for("wormhole_b0", "80", "n150"), "n150 8x10");
  EXPECT_EQ(board_for("wormhole_b0", "70", nullptr), "galaxy 7x10");
}

TEST(CoreCounts, AProfileTakenWithDispatchOnTensixKeepsItsGrid) {
  EXPECT_EQ(board_for("wormhole_b0", "56", "t3000"), "t3000 8x7");
  EXPECT_EQ(board_for("wormhole_b0", "56", "n300", "6-7"), "n300 7x8");
  EXPECT_EQ(board_for("wormhole_b0", "64", "n300"), "n300 8x8");
}

}  // namespace
}  // namespace tensim::analysis
