#include "../published_data.h"
#include "../runtime/support.h"
#include "analysis/compare/compare.h"

namespace tensim::analysis {
namespace {

using namespace runtime;
using namespace runtime::test;
using testing::HasSubstr;

constexpr const char* kSmall = "1,1,32,64";
constexpr const char* kLarge = "1,4,256,512";
constexpr const char* kOther = "1,1,128,96";

SampleRow add(const std::string& a, const std::string& b) {
  return {"BinaryNgDeviceOperation", "'binary_op_type': 'BinaryOpType::ADD'", {{a}, {b}}, {{a}}};
}
SampleRow add(const std::string& sizes) { return add(sizes, sizes); }
SampleRow copy(const std::string& sizes) { return {"CopyDeviceOperation", "", {{sizes}}, {{sizes}}}; }

Comparison compared(const std::vector<SampleRow>& rows) {
  return compare_rows(ScratchFolder().write("ops.csv", sample_csv(rows)), {});
}
double alone(const SampleRow& row) { return *compared({row}).rows[0].simulated_ns; }

TEST(StaleShapes, AreThoseThatTheRowBeforeMadeAndTheRowAfterReads) {
  const SampleRow relu = unary_row("RELU", kSmall);
  std::vector rows = {add(kSmall), relu, copy(kSmall), copy(kSmall), copy(kLarge), add(kSmall), relu, copy(kLarge)};
  rows[3].outputs[0].memory = "L1_INTERLEAVED";
  for (const char* measured : {"", "1", "90000"}) {
    rows[5].kernel_ns = measured;
    const Comparison comparison = compared(rows);
    EXPECT_EQ(comparison.rows[0].simulated_ns, alone(add(kSmall)));
    EXPECT_EQ(comparison.rows[5].simulated_ns, alone(add(kLarge)));
    EXPECT_EQ(comparison.rows[6].simulated_ns, alone(unary_row("RELU", kLarge)));
    EXPECT_EQ(comparison.rows[5].status, RowStatus::Simulated);
    EXPECT_THAT(comparison.rows[5].remark, HasSubstr("taken from the rows around it"));
  }
}

TEST(StaleShapes, ABroadcastOperandStaysBroadcast) {
  const SampleRow biased = add(kSmall, "1,1,32[1],64");
  const Comparison comparison = compared({biased, {"Unknown", "", {{kSmall}}}, copy(kOther), biased, copy(kOther)});
  EXPECT_EQ(comparison.rows[3].simulated_ns, alone(add(kOther, "1,1,32[1],96")));
}

TEST(StaleShapes, APaddedBiasDoesNotBearThemOut) {
  const SampleRow scale = unary_row("NEG", "1,1,32[19],64");
  const SampleTensor wide{"1,1,32[19],256"};
  const SampleRow linear{"Unknown", "", {wide, {"1,1,256,64"}, {"1,1,32[1],64"}}};
  const Comparison comparison = compared({scale, {"Unknown", "", scale.outputs, {wide}}, scale, linear});
  EXPECT_EQ(comparison.rows[2].simulated_ns, alone(unary_row("NEG", wide.sizes)));
}

TEST(StaleShapes, ARowThatCouldBeOfEitherOfTwoTensorsIsLeftOutOfTheError) {
  const Comparison comparison = compared({add(kSmall),
                                          {"Unknown", "", {{kSmall}}},
                                          copy(kOther),
                                          copy(kLarge),
                                          add(kSmall),
                                          {"Unknown", "", {{kOther}, {kLarge}}}});
  EXPECT_EQ(comparison.rows[4].status, RowStatus::StaleShapes);
  EXPECT_EQ(accuracy(comparison).scored.rows, 3);
  EXPECT_EQ(accuracy(comparison).with_unmodelled.rows, 5);
}

TEST(StaleShapes, RowsThatTheirNeighboursBearOutOrThatRanOnAnotherChipStayAsPrinted) {
  for (const ComparedRow& row : compared({add(kSmall), add(kSmall), copy(kOther), add(kSmall), copy(kSmall)}).rows) {
    EXPECT_EQ(row.status, RowStatus::Simulated);
    EXPECT_EQ(row.remark, "");
  }
  std::vector rows = {add(kSmall), copy(kLarge), add(kSmall), copy(kLarge)};
  for (size_t index = 1; index < rows.size(); ++index) rows[index].chip = 1;
  EXPECT_EQ(compared(rows).rows[2].remark, "");
}

TEST(StaleShapes, ThePairformerProfileIsSimulatedWholeOnItsOwnCores) {
  const std::string file = "layers/bh_130cores_pairformer_2026_08.csv";
  TENSIM_NEEDS_DATA(file);
  const Comparison comparison = compare_rows(published_path(file), {.board = sim::load_board("p150")});
  EXPECT_EQ(comparison.board.grid, (GridSize{13, 10}));
  int recovered = 0;
  for (const ComparedRow& row : comparison.rows) {
    ASSERT_NE(row.status, RowStatus::NotModelled) << row.line << ": " << row.remark;
    if (row.status != RowStatus::Simulated || row.name != "BinaryNg") continue;
    recovered += row.remark.empty() ? 0 : 1;
    // As printed, some are off by a factor of 300.
    EXPECT_NEAR(std::log2(*row.simulated_ns / *row.measured.kernel_ns), 0, 1) << row.line;
  }
  EXPECT_GE(recovered, 18);
}

}  // namespace
}  // namespace tensim::analysis
