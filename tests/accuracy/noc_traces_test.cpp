// The published NoC traces. tt-npe's mean error on the same files is 2.5%.
#include "analysis/noc_trace/replay.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

constexpr std::string_view kTracesFolder = "noc_traces";
using NocTraces = Needing<kTracesFolder>;

TEST_F(NocTraces, MeanErrorIsUnderTwoAndAHalfPercent) {
  const sim::Board chip = board("n150");
  Score score("n150 NoC traces");
  for (const auto& entry : std::filesystem::directory_iterator(data_path("noc_traces"))) {
    const analysis::TraceReplay replay = analysis::replay_noc_trace(entry.path(), chip);
    score.add(replay.file, replay.simulated.count, replay.measured.count);
  }
  EXPECT_LT(score.mean(), 0.025);
}

}  // namespace
}  // namespace tensim::accuracy
