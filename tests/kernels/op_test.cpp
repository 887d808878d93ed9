// What holds for any op: its concept, its named operands, its timing key and the kernels that it stands for.
#include <gmock/gmock.h>

#include "kernels/attention/sdpa/op.h"
#include "kernels/core/op_concept.h"
#include "kernels/core/streams.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/shape/fill_pad/op.h"
#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {

struct Unbuilt {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::DeviceOp};
  bool operator==(const Unbuilt&) const = default;
};
BOOST_DESCRIBE_STRUCT(Unbuilt, (), ())
struct Built : Unbuilt {};
BOOST_DESCRIBE_STRUCT(Built, (), ())

Description describe(const Unbuilt& params, const DeviceOp& op);
std::string approximation(const Unbuilt& params, const DeviceOp& op, const sim::Board& board);
void build(const Built& params, Program& program);

static_assert(IsWholeDeviceOp<Built>);
static_assert(!IsWholeDeviceOp<Unbuilt>, "no catch-all may stand in for an op's kernels");
static_assert(!IsWholeCall<Built>, "a call needs its plan, values and signature");

namespace {

using ::testing::HasSubstr;

TEST(Operands, AreFoundByNameWhateverIsAbsentBeforeThem) {
  const TensorSpec heads = tiles({1, 2, 64, 32});
  const TensorSpec sink = tiles({1, 2, 1, 1});
  Call call(Sdpa{}, {}, {heads});
  call.set_inputs({heads, heads, heads, std::nullopt, std::nullopt, std::nullopt, sink});
  EXPECT_FALSE(call.has(Sdpa::Mask));
  EXPECT_EQ(call.input(Sdpa::Sink), sink);
  EXPECT_THROW(static_cast<void>(call.input(Sdpa::Mask)), Error);
  call.drop_from(Sdpa::Positions);
  EXPECT_TRUE(call == Call(Sdpa{}, {heads, heads, heads}, {heads}));
}

TEST(TimingKey, LeavesOutWhatDecidesOnlyValues) {
  const auto norm = [](LayerNorm params) { return DeviceOp(params, {tiles({64, 64})}, {tiles({64, 64})}); };
  EXPECT_FALSE(norm({.epsilon = 1e-5}) == norm({.epsilon = 1e-6}));
  EXPECT_TRUE(timing_key(norm({.epsilon = 1e-5})) == timing_key(norm({.epsilon = 1e-6})));
  EXPECT_FALSE(timing_key(norm({.rms = true})) == timing_key(norm({.rms = false})));
}

TEST(KernelSources, OnlyThoseThatAreNotSimulatedAreNamed) {
  const DeviceOp op(FillPad{}, {tiles({5, 50})}, {tiles({5, 50})});
  EXPECT_EQ(other_kernels(op, "['a/b/fill_pad_reader.cpp'; 'fill_pad_writer.cpp']"), "");
  EXPECT_EQ(other_kernels(op, ""), "");
  EXPECT_THAT(other_kernels(op, "['a/fill_pad_reader.cpp'; 'a/older_filler.cpp']"),
              HasSubstr("it ran older_filler, and is timed with the kernels of ttnn 0.81.1"));
}

TEST(Launch, WithTheQueueFullOnlyAnOpOnSeveralCoresTakesLonger) {
  const auto cycles = [](int64_t rows, Queue queue) {
    DeviceOp op(FillPad{}, {tiles({rows, 5})}, {tiles({rows, 5})});
    op.queue = queue;
    return simulate(op, board("p150")).duration.count;
  };
  EXPECT_NEAR(cycles(32, Queue::Full), cycles(32, Queue::Empty), 5);
  EXPECT_NEAR(cycles(64, Queue::Full) - cycles(64, Queue::Empty), board("p150").launch.late_start.count, 100);
  EXPECT_LT(cycles(64, Queue::Unknown), cycles(64, Queue::Full));
  EXPECT_GT(cycles(64, Queue::Unknown), cycles(64, Queue::Empty));
}

TEST(IdleCores, CountAsLaunchedAndTheFarthestEndsLast) {
  const auto run = [](bool on_whole_grid) {
    const DeviceOp op(FillPad{}, {tiles({5, 50})}, {tiles({5, 50})});
    Workload workload(op, board("n150"));
    Program& program = workload.open_alone();
    CircularBuffer& buffer = program.buffer({0, 0}, "in", 1, DataType::BFloat16);
    program.reader({0, 0}, read_pages, Stream{program.input(), {0, 0}, buffer});
    if (on_whole_grid) program.launch_on(program.grid());
    return workload.run();
  };
  EXPECT_EQ(run(false).launched_cores(), 1);
  EXPECT_EQ(run(true).launched_cores(), board("n150").grid.cores());
  EXPECT_EQ(run(true).cores.size(), 1);
  EXPECT_GT(run(true).duration, run(false).duration);
}

}  // namespace
}  // namespace tensim::kernels::testing
