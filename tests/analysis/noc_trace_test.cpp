#include <gmock/gmock.h>

#include "../runtime/support.h"
#include "analysis/noc_trace/replay.h"

namespace tensim::analysis {
namespace {

using runtime::test::error_of;
using ::testing::HasSubstr;

std::string event(const std::string& type, int64_t timestamp, const std::string& more = "") {
  return fmt::format(R"({{"proc": "NCRISC", "noc": "NOC_0", "sx": 1, "sy": 1, "type": "{}", "timestamp": {}{}{}}})",
                     type, 976'000'000'000 + timestamp, more.empty() ? "" : ", ", more);
}

std::string to(int x, int y, int64_t bytes) {
  return fmt::format(R"("dx": {}, "dy": {}, "num_bytes": {})", x, y, bytes);
}

TraceReplay replay_text(const std::string& text) {
  const runtime::test::ScratchFolder folder;
  return replay_noc_trace(folder.write("trace.json", text), sim::load_board("n150"));
}

TraceReplay replay(const std::vector<std::string>& events) {
  return replay_text(fmt::format("[{}]", fmt::join(events, ",\r\n")));
}

constexpr int64_t kLargeTransfer = 1 << 20;

TEST(NocTrace, AReadFromDramTakesItsBytesOverTheBanksRate) {
  const TraceReplay result = replay({event("READ", 0, to(0, 11, kLargeTransfer)), event("READ_BARRIER_START", 100)});
  EXPECT_NEAR(result.simulated.count, kLargeTransfer / 22.3, 0.02 * kLargeTransfer / 22.3);
}

TEST(NocTrace, AnyEndpointOfAGroupReachesItsDram) {
  EXPECT_GT(replay({event("READ", 0, to(0, 0, kLargeTransfer))}).busiest_bank, 0.95);
}

TEST(NocTrace, AWriteAndAMulticastEachTakeTheirBytesOverOneLink) {
  const std::string row =
      R"("mcast_start_x": 9, "mcast_start_y": 3, "mcast_end_x": 2, "mcast_end_y": 1, "num_bytes": 1048576)";
  const auto cycles_of = [](const std::string& transfer) {
    return replay({transfer, event("WRITE_BARRIER_START", 100)}).simulated.count;
  };
  const double write = cycles_of(event("WRITE_", 0, to(4, 4, kLargeTransfer)));
  EXPECT_NEAR(write, kLargeTransfer / 31.0, 0.03 * kLargeTransfer / 31);
  // Each of its packets also reserves the way to all 24 receivers.
  const double multicast = cycles_of(event("WRITE_MULTICAST", 0, row));
  EXPECT_GT(multicast, write);
  EXPECT_LT(multicast, 1.1 * write);
}

TEST(NocTrace, ARouterAsTargetAndAStrayTimestampAreRefused) {
  EXPECT_THAT(error_of([] { replay({event("READ", 0, to(0, 2, 64))}); }), HasSubstr("(0,2) is only a router"));
  EXPECT_THAT(error_of([] { replay({event("READ", 0, to(2, 2, 64)), event("READ", -976'000'000'000, to(2, 2, 64))}); }),
              HasSubstr("too long for one op"));
}

TEST(NocTrace, ABarrierHoldsBackTheCallsAfterIt) {
  const std::string read = event("READ", 0, to(2, 2, kLargeTransfer));
  const std::string write = event("WRITE_", 20, to(4, 4, kLargeTransfer));
  EXPECT_GT(replay({read, event("READ_BARRIER_START", 10), write}).simulated.count,
            1.8 * replay({read, write}).simulated.count);
}

TEST(NocTrace, CompletionTimesAreMeasuredButNeverReplayed) {
  const auto ending_at = [](int64_t end) {
    return replay(
        {event("READ", 0, to(0, 11, 2048)), event("READ_BARRIER_START", 100), event("READ_BARRIER_END", end)});
  };
  EXPECT_EQ(ending_at(100).simulated, ending_at(90'000).simulated);
  EXPECT_EQ(ending_at(90'000).measured, Cycles(90'000));
}

TEST(NocTrace, ACallWithStateTakesItsTargetAndSizeFromTheState) {
  const TraceReplay result =
      replay({event("READ_SET_STATE", 0, to(2, 2, 4096)), event("READ_WITH_STATE", 50), event("READ_WITH_STATE", 90)});
  EXPECT_EQ(result.reads, 2);
  EXPECT_EQ(result.moved, Bytes(8192));
}

TEST(NocTrace, EventsThatCannotBeReplayedAreNamed) {
  const TraceReplay result = replay({event("READ", 0, to(2, 2, 64)), event("FABRIC_UNICAST_WRITE", 50)});
  EXPECT_THAT(result.left_out, ::testing::ElementsAre(std::pair("FABRIC_UNICAST_WRITE", 1)));
}

TEST(NocTrace, ErrorsNameTheFileTheEventAndTheCause) {
  EXPECT_THAT(error_of([] { replay({event("READ", 0, to(2, 2, 64)), event("READ", 9, to(16, 2, 64))}); }),
              HasSubstr("trace.json: event 2.dx: (16,2) lies outside n150"));
  EXPECT_THAT(error_of([] { replay({event("READ", 0, to(2, 2, -1))}); }), HasSubstr("event 1.num_bytes: expected"));
  EXPECT_THAT(error_of([] { replay({"7"}); }), HasSubstr("event 1: expected an object"));
  EXPECT_THAT(error_of([] { replay({}); }), HasSubstr("has no reads, writes or multicasts"));
  EXPECT_THAT(error_of([] { replay_text("{}"); }), HasSubstr("is a JSON array of events"));
  EXPECT_THAT(error_of([] { replay_text("[{"); }), HasSubstr("not valid JSON"));
  EXPECT_THAT(error_of([] { replay_text(std::string(100'000, '[')); }), HasSubstr("nested more than"));
}

}  // namespace
}  // namespace tensim::analysis
