// Timing needs no values, so nothing else would notice a kernel that skipped part of its work.
#include "kernels/core/audit.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "kernels/core/op_types.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {
namespace {

double total(const std::vector<double>& bytes) { return std::accumulate(bytes.begin(), bytes.end(), 0.0); }

void expect_outputs_written_once(const DeviceOp& op, const Audit& result) {
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const std::vector<double>& pages = result.written[i];
    EXPECT_LE(std::ranges::max(pages), op.outputs[i].page_size().count + 1e-6) << "a page is written twice";
    const std::optional<double> part = PartialTraffic::to_write(op, i);
    EXPECT_GE(total(pages), part.value_or(unpadded_bytes(op.outputs[i])) - 1e-3);
    if (!part) EXPECT_GT(std::ranges::min(pages), 0) << "a page is not written";
  }
}

void expect_inputs_read(const DeviceOp& op, const Audit& result) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const std::optional<double> part = PartialTraffic::to_read(op, i);
    EXPECT_GE(total(result.read[i]), part.value_or(unpadded_bytes(op.inputs[i])) - 1e-3) << "input " << i;
    if (!part) EXPECT_GT(std::ranges::min(result.read[i]), 0) << "a page of input " << i << " is not read";
  }
}

// The peaks are the data sheet's: 4096 FLOP a cycle for each core at LoFi, and the DRAM's pins.
void expect_below_peaks(const DeviceOp& op, const sim::RunStats& stats, const sim::Board& on) {
  const double flop = 2.0 * 32 * 32 * 32 * static_cast<double>(stats.tiles.matmul);
  const double peak = 4096.0 / (static_cast<int>(op.compute.fidelity) + 1) * static_cast<double>(stats.cores.size());
  EXPECT_LE(flop / stats.duration.count, peak);
  EXPECT_LE(static_cast<double>((stats.dram_read + stats.dram_written).count) / on.to_ns(stats.duration),
            on.name == "n150" ? 288 : 512);
}

class AuditTest : public ::testing::TestWithParam<std::string> {};

TEST_P(AuditTest, EveryKernelDoesAllOfItsWorkAndBeatsNoPeak) {
  const sim::Board& on = board(GetParam());
  for (const Example& example : all_examples()) {
    SCOPED_TRACE(example.name);
    sim::TileCounts tiles;
    try {
      for (const DeviceOp& op : example.launches(on)) {
        SCOPED_TRACE(op_name(op));
        const Audit result = audit(op, on);
        expect_outputs_written_once(op, result);
        expect_inputs_read(op, result);
        expect_below_peaks(op, result.stats, on);
        tiles += result.stats.tiles;
      }
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
      continue;
    }
    EXPECT_GE(tiles.matmul, example.least.matmul);
    EXPECT_GE(tiles.fpu, example.least.fpu);
    EXPECT_GE(tiles.sfpu, example.least.sfpu);
    EXPECT_GE(tiles.packed, example.least.packed);
  }
}

INSTANTIATE_TEST_SUITE_P(Boards, AuditTest, ::testing::Values("n150", "p150"),
                         [](const auto& info) { return info.param; });

TEST(AuditTest, TheExamplesReachEveryKindOfOp) {
  std::set<const OpType*> reached;
  for (const Example& example : all_examples()) {
    for (const DeviceOp& op : example.launches(board("n150"))) reached.insert(op.params.type());
  }
  // Custom does what its user wrote.
  for (const DeviceOpType* type : device_op_types())
    EXPECT_EQ(reached.contains(type), type->name != "Custom") << type->name;
}

TEST(AuditTest, AMatmulThatDividesEvenlyDoesExactlyItsProductsAndReadsEachTileOnce) {
  const DeviceOp op = device_ops(matmul(1024, 512, 2048), board("n150")).at(0);
  const Audit result = audit(op, board("n150"));
  EXPECT_EQ(result.stats.tiles.matmul, 32 * 16 * 64);
  EXPECT_EQ(result.stats.dram_read, Bytes(2) * (1024 * 512 + 512 * 2048));
  EXPECT_EQ(result.stats.dram_written, Bytes(2) * (1024 * 2048));
}

}  // namespace
}  // namespace tensim::kernels::testing
