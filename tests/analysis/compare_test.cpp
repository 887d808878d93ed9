#include "analysis/compare/compare.h"

#include "../runtime/support.h"
#include "analysis/compare/alignment.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/memory/move/op.h"

namespace tensim::analysis {
namespace {

using namespace kernels;
using namespace runtime;
using namespace runtime::test;
using testing::ElementsAre;
using testing::HasSubstr;

Comparison compare_samples(const std::vector<SampleRow>& rows, const CompareOptions& options = {}) {
  return compare_rows(ScratchFolder().write("ops.csv", sample_csv(rows)), options);
}

SampleRow timed(std::string kernel_ns, std::string gap_ns = "500") {
  SampleRow row = unary_row("RELU");
  row.kernel_ns = std::move(kernel_ns);
  row.gap_ns = std::move(gap_ns);
  return row;
}

SampleRow taken_on(std::string architecture, std::string available_cores, int cores = 4) {
  SampleRow row = unary_row("RELU");
  row.architecture = std::move(architecture);
  row.available_cores = std::move(available_cores);
  row.cores = cores;
  return row;
}

TEST(Compare, PredictsTheSameWhateverWasMeasured) {
  const Comparison comparison = compare_samples({timed("1000"), timed(""), timed("9000000")});
  EXPECT_GT(comparison.rows[0].simulated_ns, 0);
  EXPECT_EQ(comparison.rows[1].simulated_ns, comparison.rows[0].simulated_ns);
  EXPECT_EQ(comparison.rows[2].simulated_ns, comparison.rows[0].simulated_ns);
  EXPECT_EQ(accuracy(comparison).scored.rows, 2);
}

TEST(Compare, ErrorsOfOppositeSignCancelOnlyInTheTotal) {
  const Accuracy result = accuracy({.rows = {{.name = "A", .simulated_ns = 110, .measured = {100}},
                                             {.name = "B", .simulated_ns = 270, .measured = {300}},
                                             {.status = RowStatus::NotModelled, .measured = {100}},
                                             {.status = RowStatus::Differs, .simulated_ns = 5, .measured = {900}}}});
  EXPECT_NEAR(*result.scored.total_error(), -20.0 / 400, 1e-12);
  EXPECT_NEAR(*result.scored.per_op_error(), 40.0 / 400, 1e-12);
  EXPECT_NEAR(*result.with_unmodelled.per_op_error(), 140.0 / 500, 1e-12);
  EXPECT_EQ(result.by_kind.at(0).name, "B");
}

TEST(Compare, ALongKernelThatANegativeGapUndoesIsAbsurd) {
  const Comparison comparison =
      compare_samples({timed("3000000000"), timed("1000", "-2999990000"), timed("3000000000", "-2999990000"),
                       timed("3000000000"), timed("1000", "-200")});
  std::vector<bool> absurd;
  absurd.reserve(comparison.rows.size());
  for (const ComparedRow& row : comparison.rows) absurd.push_back(row.absurd);
  EXPECT_THAT(absurd, ElementsAre(true, false, true, false, false));
  EXPECT_EQ(accuracy(comparison).scored.rows, 3);
}

TEST(Compare, ARowThatTheKernelsRefuseStopsNothing) {
  const SampleRow refused{"Matmul",
                          "'program_config': "
                          "'MatmulMultiCoreReuseMultiCastProgramConfig(compute_with_storage_grid_size=(x=1;y=1);in0_"
                          "block_w=1;per_core_M=1;per_core_N=1)'",
                          {{"1,1,512,512"}, {"1,1,512,512"}},
                          {{"1,1,512,512"}}};
  const Comparison comparison =
      compare_samples({refused, {.code = "(torch) cat", .type = "python_fallback"}, timed("1000")});
  EXPECT_EQ(comparison.rows[0].status, RowStatus::NotModelled);
  EXPECT_NE(comparison.rows[0].remark, "");
  EXPECT_FALSE(comparison.rows[0].simulated_ns);
  EXPECT_EQ(comparison.rows[1].status, RowStatus::HostOp);
  EXPECT_TRUE(comparison.rows[2].simulated_ns);
}

TEST(Compare, SignpostsSelectARangeAndKeepRowNumbers) {
  const std::vector<SampleRow> rows = {timed("1"), signpost("start"), timed("2"), signpost("stop"), timed("3")};
  EXPECT_EQ(compare_samples(rows).rows.size(), 3);
  EXPECT_EQ(compare_samples(rows, {.first_signpost = "start"}).rows.size(), 2);
  const Comparison between = compare_samples(rows, {.first_signpost = "start", .last_signpost = "stop"});
  ASSERT_EQ(between.rows.size(), 1);
  EXPECT_EQ(between.rows[0].row, 2);
  EXPECT_THAT(error_of([&] { compare_samples(rows, {.first_signpost = "go"}); }), HasSubstr("\"start\", \"stop\""));
}

TEST(Compare, TakesTheChipAndTheGridFromTheFile) {
  const auto board_of = [](const SampleRow& row, const char* named) {
    const BoardSummary board =
        compare_samples({row}, {.board = named ? std::optional(sim::load_board(named)) : std::nullopt}).board;
    return fmt::format("{} {}x{}", board.name, board.grid.x, board.grid.y);
  };
  EXPECT_EQ(board_of(taken_on("blackhole", "20"), nullptr), "p150 5x4");
  EXPECT_EQ(board_of(taken_on("blackhole", "64"), "p100a"), "p100a 8x8");
  EXPECT_EQ(board_of(taken_on("blackhole", "110"), "n150"), "p150 11x10");
  EXPECT_EQ(board_of(taken_on("", "", 56), nullptr), "n150 8x7");
  EXPECT_THAT(error_of([&] { board_of(taken_on("grayskull", "108"), nullptr); }), HasSubstr("grayskull"));
}

DeviceOp unary(UnaryFunction function, int64_t rows = 64) {
  return {Unary{{{function}}}, {{{rows, 64}}}, {{{rows, 64}}}};
}

TEST(Alignment, SurvivesMissingAndExtraOps) {
  const DeviceOp relu = unary(UnaryFunction::Relu);
  const DeviceOp exp = unary(UnaryFunction::Exp);
  const DeviceOp tall = unary(UnaryFunction::Exp, 128);
  const DeviceOp move{Move{}, relu.inputs, relu.outputs};
  const std::vector<const DeviceOp*> device = {&move, &exp, nullptr, &tall};
  const std::vector<const DeviceOp*> model = {&exp, &relu, &tall, &relu};
  EXPECT_THAT(align(device, model), ElementsAre(std::nullopt, 0, std::nullopt, 2));
}

TEST(Alignment, NamesADifferentFidelityFormatOrMemory) {
  const DeviceOp ours{Matmul{}, {{{64, 64}}, {{64, 64}}}, {{{64, 64}}}};
  DeviceOp theirs = ours;
  theirs.inputs[0].shape = {1, 1, 64, 64};
  EXPECT_EQ(differences(theirs, ours), "");
  theirs.compute.fidelity = MathFidelity::LoFi;
  theirs.inputs[1].dtype = DataType::Bfp8;
  theirs.outputs[0].memory.buffer = BufferType::L1;
  EXPECT_EQ(differences(theirs, ours), "fidelity LoFi, ours HiFi4; input 1 bfp8, ours bf16; output 0 L1, ours DRAM");
}

}  // namespace
}  // namespace tensim::analysis
