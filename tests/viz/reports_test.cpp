#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "kernels/matmul/matmul/op.h"
#include "viz/op_words.h"
#include "viz/reports/board_report.h"
#include "viz/reports/compare_report.h"
#include "viz/reports/run_report.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

size_t widest_line(const std::string& text) {
  size_t widest = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) widest = std::max(widest, text_width(line));
  return widest;
}

// Long, and with a sequence that would clear the screen.
std::string awkward_name() { return "model.\x1b[2J" + std::string(300, 'n') + ".end"; }

runtime::Profile sample_profile() {
  const kernels::TensorSpec tensor{{1, 64}};
  const kernels::DeviceOp op{kernels::Matmul{}, {tensor, tensor}, {tensor}};
  return {.model = awkward_name(),
          .board = {"n150", "wormhole_b0", {8, 8}, 1000, Bytes(1000), sim::load_board("n150").config},
          .total_ns = 2e6,
          .kernel_ns = 1e6,
          .batch = 8,
          .simulations = {{op, "Small", "", true, 300e3}, {op, "Large", "", false, 400e3}},
          .ops = {{0, "", {awkward_name()}}, {0}, {1, "", {"layer.1"}, 0, 0, runtime::Bound::Dram}},
          .host_ops = {{"ttnn.full", {awkward_name(), awkward_name()}}}};
}

TEST(Text, TimesHaveThreeDigits) {
  EXPECT_EQ(duration_text(12.4), "12 ns");
  EXPECT_EQ(duration_text(999.7), "1.00 us");
  EXPECT_EQ(duration_text(12'345), "12.3 us");
  EXPECT_EQ(duration_text(123'456'789), "123 ms");
  EXPECT_EQ(duration_text(3e9), "3.00 s");
}

TEST(Text, ControlCharactersAndBadBytesAreMadeHarmless) {
  EXPECT_EQ(printable("a\x1b[31m\r\n\xC2\x9B\x9B caf\xC3\xA9"), "a?[31m??? caf\xC3\xA9");
  EXPECT_EQ(printable("a\nb", true), "a\nb");
}

TEST(Text, ParagraphsBreakAtSpaces) { EXPECT_EQ(paragraph("one two three four", 9, 2), "one two\n  three\n  four\n"); }

TEST(Table, CutsTextAndPathsButNeverNumbers) {
  Table table({{"N"}, {"Text", Content::Text}, {"Path", Content::Path}});
  table.add({"1234567890", "abcdefghijklmnop", "abcdefghijklmnop"}, "note");
  EXPECT_EQ(table.render(32),
            "           N  Text      Path\n"
            "  1234567890  abcdef..  ..klmnop\n"
            "                note\n");
}

TEST(RunReport, GivesThroughputAndAddsUpIdenticalCalls) {
  const std::string report = run_report(sample_profile(), 10, 100);
  EXPECT_THAT(report, HasSubstr("500 iterations/s, 4,000 samples/s at batch 8"));
  EXPECT_THAT(report, ContainsRegex("600 us +60% +2 +Small .*400 us +40% +1 +Large \\* +0 +DRAM +97% +layer.1"));
  EXPECT_THAT(report, HasSubstr("never checked"));
  EXPECT_THAT(report, HasSubstr("ttnn.full"));
  EXPECT_THAT(run_report(sample_profile(), 1, 100), Not(HasSubstr("layer.1")));
}

TEST(RecordingNote, GivesTheDifferenceAndDoesNotGuessAtItsCause) {
  const runtime::Simulation saved{.stats = {.duration = Cycles(1000)}};
  EXPECT_EQ(recording_note({.duration = Cycles(1000)}, saved), "");
  EXPECT_THAT(recording_note({.duration = Cycles(997)}, saved), HasSubstr("0.3% less than in the profile"));
  EXPECT_THAT(recording_note({.duration = Cycles(1100)}, saved), Not(HasSubstr("version")));
}

TEST(RunReport, SaysSoIfNothingRuns) { EXPECT_THAT(run_report({}, 10, 80), HasSubstr("No op runs on the device")); }

TEST(CompareReport, NamesWhatWasLeftOut) {
  using analysis::RowStatus;
  const std::string report = compare_report(
      {.rows =
           {{.line = 2, .name = "Matmul", .simulated_ns = 1100, .measured = {1000}},
            {.line = 3, .name = "Novel", .status = RowStatus::NotModelled, .remark = "no kernel", .measured = {3000}},
            {.line = 4, .name = "Stuck", .absurd = true, .simulated_ns = 10, .measured = {3e9}}}},
      10, 100);
  EXPECT_THAT(report, ContainsRegex("Total error +\\+10.0%"));
  EXPECT_THAT(report, HasSubstr("2 of 3 device rows simulated, 25.0% of the measured time"));
  EXPECT_THAT(report, HasSubstr("Novel, line 3, 3.00 us: no kernel"));
  EXPECT_THAT(report, ContainsRegex("Absurd.*4 +Stuck +3.00 s"));
}

TEST(BoardReport, CountsWormholesTiles) {
  const std::string report = board_report(sim::load_board("n150").with_grid({8, 7}), 80);
  EXPECT_THAT(report, ContainsRegex("T +56 +Tensix"));
  EXPECT_THAT(report, ContainsRegex("t +8 +Tensix"));
  EXPECT_THAT(report, ContainsRegex("x +8 +harvested"));
  EXPECT_THAT(report, ContainsRegex("Dn +12 +DRAM"));
}

TEST(Reports, FitTheTerminalAndCarryNoEscapes) {
  const std::string name = awkward_name();
  const analysis::Comparison comparison{
      .file = name,
      .notes = {name},
      .rows = {{.name = name, .detail = name, .tensors = name, .remark = name, .simulated_ns = 1, .measured = {2}}},
      .missing = {{name, name, {name}}}};
  sim::Board board = sim::load_board("p100a");
  board.name = board.description = board.architecture = name;
  for (const size_t width : {80, 100}) {
    for (const std::string& report : {run_report(sample_profile(), 10, width), compare_report(comparison, 10, width),
                                      board_report(board, width), board_list({&board, 1}, width)}) {
      EXPECT_LE(widest_line(report), width) << report;
      EXPECT_THAT(report, Not(HasSubstr("\x1b")));
    }
  }
}

}  // namespace
}  // namespace tensim::viz
