#include "runtime/simulate/timing_cache.h"

#include "base/files.h"
#include "kernels/conv/padded_slice/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/memory/to_memory/op.h"
#include "runtime/profile/run_stats_json.h"
#include "runtime/simulate/simulations.h"
#include "sim/board/board_changes.h"
#include "support.h"

namespace tensim::runtime {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  static kernels::DeviceOp copy_of(int64_t rows) { return {kernels::ToMemory{}, {{{rows, 64}}}, {{{rows, 64}}}}; }

  // How many of them had to be simulated.
  size_t simulate(const std::vector<kernels::DeviceOp>& ops, const sim::Board& board, bool exact = false) {
    size_t simulated = 0;
    Simulations simulations(board, {2, [&](size_t, size_t total) { simulated = total; }}, {folder_.path(), board},
                            exact);
    for (const Outcome* outcome : simulations.simulate(ops)) EXPECT_TRUE(outcome->stats) << outcome->failure;
    return simulated;
  }
  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(folder_.path() / "timings"), fs::directory_iterator()};
  }

  test::ScratchFolder folder_;
  sim::Board board_ = sim::load_board("n150");
  TimingCache cache_{folder_.path(), board_};
};

TEST_F(Cache, SimulatesOnlyWhatIsNew) {
  EXPECT_EQ(simulate({copy_of(32), copy_of(64)}, board_), 2);
  EXPECT_EQ(simulate({copy_of(32), copy_of(64), copy_of(96)}, board_), 1);
  EXPECT_EQ(encode(cache_.find(copy_of(96), false).value()), encode(kernels::simulate(copy_of(96), board_)));
}

TEST_F(Cache, TellsBoardsApartByEachNumberAndTheGrid) {
  for (const sim::Board& board :
       {board_, board_.with_grid({4, 4}), sim::load_board("n150", std::vector<sim::BoardChange>{{"clock_mhz", 1001}})})
    EXPECT_EQ(simulate({copy_of(32)}, board), 1);
}

TEST_F(Cache, KeepsExactTimesApart) {
  const kernels::TensorSpec tensor{{1 << 21, 64}};
  const kernels::DeviceOp op{kernels::Unary{{{.function = kernels::UnaryFunction::Gelu}}}, {tensor}, {tensor}};
  for (const size_t simulated : {1, 0}) {
    for (const bool exact : {false, true}) EXPECT_EQ(simulate({op}, board_, exact), simulated);
  }
  EXPECT_EQ(cache_.find(op, true).value().duration, kernels::simulate(op, board_, {.skip_ahead = false}).duration);
  EXPECT_NE(cache_.find(op, true).value().duration, cache_.find(op, false).value().duration);
}

TEST_F(Cache, SimulatesSlicesOnTheSameBanksOnce) {
  const auto slice_at = [](int64_t column) {
    const kernels::ShardSpec shards{kernels::first_cores(8, {8, 1}), 64, 32};
    const kernels::MemoryConfig memory{kernels::BufferType::L1, kernels::MemoryLayout::HeightSharded, shards};
    return kernels::DeviceOp(kernels::PaddedSlice{{0, 0, column, 0}, {1, 16, column + 32, 32}}, {{{1, 16, 2048, 32}}},
                             {{{1, 1, 512, 32}, kernels::DataType::BFloat16, kernels::Layout::RowMajor, memory}});
  };
  // A tile lies twelve banks on from another.
  EXPECT_EQ(simulate({slice_at(32), slice_at(64), slice_at(13 * 32)}, board_), 2);
  EXPECT_EQ(encode(kernels::simulate(slice_at(32), board_)), encode(kernels::simulate(slice_at(13 * 32), board_)));
}

TEST_F(Cache, NoticesEveryChangedOrMissingByte) {
  simulate({copy_of(32)}, board_);
  const fs::path entry = entries().at(0);
  const std::string whole = read_file(entry, Bytes(1 << 20));
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, at)}) {
      std::ofstream(entry, std::ios::binary) << damaged;
      ASSERT_FALSE(cache_.find(copy_of(32), false)) << at;
    }
  }
  EXPECT_EQ(simulate({copy_of(32)}, board_), 1);
  EXPECT_EQ(simulate({copy_of(32)}, board_), 0);
}

TEST_F(Cache, RefusesAnEntryUnderAnotherName) {
  simulate({copy_of(32), copy_of(64)}, board_);
  const std::vector<fs::path> both = entries();
  fs::rename(both.at(0), both.at(1));
  EXPECT_EQ(simulate({copy_of(32), copy_of(64)}, board_), 2);
}

TEST_F(Cache, ThatCannotBeWrittenOnlyCostsTime) {
  std::ignore = folder_.write("timings", "a file, and not a folder");
  for (int round = 0; round < 2; ++round) EXPECT_EQ(simulate({copy_of(32)}, board_), 1);
}

TEST_F(Cache, KeepsToItsLimitAndRemovesOnlyItsOwnFiles) {
  const sim::RunStats stats = kernels::simulate(copy_of(32), board_);
  const TimingCache small(folder_.path(), board_, Bytes(10 * std::ssize(packed(stats))));
  small.keep(copy_of(1), stats, false);
  const fs::path foreign = folder_.write("timings/notes.txt", "mine");
  for (int rows = 2; rows < 100; ++rows) small.keep(copy_of(rows), stats, false);
  EXPECT_THAT(entries(), testing::SizeIs(testing::AllOf(testing::Ge(5), testing::Le(11))));
  EXPECT_TRUE(fs::exists(foreign));
}

}  // namespace
}  // namespace tensim::runtime
