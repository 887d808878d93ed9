// Runs examples/platform, and reads what it prints and its VCD.
#include <unistd.h>

#include <cstdlib>

#include "base/read_file.h"
#include "support.h"
#include "vcd.h"

namespace tensim::sim::test {
namespace {

namespace fs = std::filesystem;

// As in the example.
constexpr int kTilesPerCore = 16;
constexpr double kTensorBytes = 8 * kTilesPerCore * 2048;
constexpr double kBridgeNs = 100;

class PlatformExample : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    fs::create_directory(folder_);
    const std::string command =
        fmt::format("cd '{}' && '{}' {} > output 2>&1", folder_.string(), TENSIM_PLATFORM_EXAMPLE, GetParam());
    ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor)
    output_ = read_file(folder_ / "output", Bytes(1 << 20));
    traces_ = read_vcd(folder_ / "platform.vcd");
  }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] double printed(const std::string& words) const {
    return std::stod(output_.substr(output_.find(words) + words.size()));
  }

  const Board board_ = load_board(GetParam());
  const fs::path folder_ = fs::temp_directory_path() / fmt::format("platform-{}", getpid());
  std::string output_;
  std::map<std::string, Trace> traces_;
};

TEST_P(PlatformExample, TransfersAndTheInterruptComeAtTheBoardsTimes) {
  const PcieConfig& pcie = board_.pcie;
  EXPECT_NEAR(printed("uploaded at"), kBridgeNs + pcie.latency_ns + kTensorBytes / pcie.to_device_gb_per_s, 0.01);
  EXPECT_NEAR(printed("read back at") - printed("interrupted at"),
              kBridgeNs + pcie.latency_ns + kTensorBytes / pcie.from_device_gb_per_s, 0.01);
  // Core (0,0) sees "go" at the launch itself.
  EXPECT_NEAR(printed("interrupted at") - printed("launched at"), printed("the kernels took"), 0.01);
  EXPECT_GT(printed("the kernels took"), board_.to_ns(board_.sfpu.at("exp") * kTilesPerCore));

  const Trace& interrupt = traces_.at("interrupt");
  ASSERT_EQ(interrupt.size(), 2);
  EXPECT_EQ(interrupt[1].value, 1);
  EXPECT_NEAR(interrupt[1].ns, printed("interrupted at"), 0.001);
}

TEST_P(PlatformExample, EveryTilePassesThroughEachBufferOfTheVcd) {
  int buffers = 0;
  for (const auto& [name, trace] : traces_) {
    if (!name.starts_with("chip.core_")) continue;
    SCOPED_TRACE(name);
    ++buffers;
    int64_t pushed = 0;
    for (size_t index = 1; index < trace.size(); ++index) {
      pushed += std::max<int64_t>(trace[index].value - trace[index - 1].value, 0);
      EXPECT_LE(trace[index].value, 2);
      EXPECT_GT(trace[index].ns, printed("launched at"));
      EXPECT_LT(trace[index].ns, printed("interrupted at"));
    }
    EXPECT_EQ(pushed, kTilesPerCore);
    EXPECT_EQ(trace.back().value, 0);
  }
  EXPECT_EQ(buffers, 16);
}

TEST_P(PlatformExample, TheVcdsLinksAreBusyForTheFlitsOfTheTiles) {
  const NocConfig& noc = board_.noc;
  const double tiles_ns = board_.to_ns((Bytes(2048) + noc.flit) / noc.link_rate) * kTilesPerCore;
  const auto busy_ns = [&](int noc_id, LogicalCore core, const char* port) {
    const NocCoord at = board_.position(core);
    return nonzero_ns(traces_.at(fmt::format("chip.noc{}.node_{}_{}.{}", noc_id, at.x, at.y, port)));
  };
  // Readers are on NoC0 and writers on NoC1.
  EXPECT_NEAR(busy_ns(0, {3, 1}, "out"), tiles_ns, 0.05);
  EXPECT_NEAR(busy_ns(1, {3, 1}, "in"), tiles_ns, 0.05);
  EXPECT_EQ(busy_ns(1, {3, 1}, "out"), 0);
  EXPECT_EQ(busy_ns(0, {5, 5}, "out"), 0);
}

INSTANTIATE_TEST_SUITE_P(Boards, PlatformExample, ::testing::Values("n150", "p150"));

}  // namespace
}  // namespace tensim::sim::test
