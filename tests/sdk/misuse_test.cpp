// Each misuse and hang is named with its core, thread, buffer and source line.
#include <gmock/gmock.h>
#include <tensim/kernel.h>

namespace tensim::kernel {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

class Misuse : public testing::Test {
 protected:
  std::string error() {
    try {
      program_.run();
    } catch (const std::runtime_error& failure) {
      return failure.what();
    }
    return "nothing was thrown";
  }

  void fill(LogicalCore on, int pages) { program_.reader(on, std::bind_front(push, in_, pages)); }
  static Kernel push(CircularBuffer buffer, int pages, Thread& core) {
    co_await core.cb_reserve_back(buffer, pages);
    core.cb_push_back(buffer, pages);
  }
  static Kernel pop(CircularBuffer buffer, int waited, int popped, Thread& core) {
    co_await core.cb_wait_front(buffer, waited);
    core.cb_pop_front(buffer, popped);
  }

  Program program_{"test"};
  Tensor x_ = program_.input("x", 32, 64, std::vector<float>(2048));
  CircularBuffer in_ = program_.circular_buffer("in", 64);
};

Kernel pass_token(Semaphore token, LogicalCore next, DataMover& core) {
  co_await core.noc_semaphore_wait(token, 1);
  core.noc_semaphore_inc(token, next);
}

Kernel read_page(Tensor from, CircularBuffer to, int page, int slot, DataMover& core) {
  co_await core.cb_reserve_back(to, 1);
  core.noc_async_read_tile(page, from, to, slot);
  core.cb_push_back(to, 1);
}

TEST_F(Misuse, ReservingMoreThanABufferHas) {
  fill({2, 3}, 113);
  EXPECT_THAT(
      error(),
      ContainsRegex(
          R"(misuse_test.cpp:[0-9]+: core \(2,3\) reader reserves 113 pages of buffer 'in', which has only 64)"));
}

TEST_F(Misuse, TwoConsumersOfOnePage) {
  fill({0, 0}, 1);
  program_.compute({0, 0}, std::bind_front(pop, in_, 1, 1));
  program_.writer({0, 0}, std::bind_front(pop, in_, 1, 1));
  EXPECT_THAT(error(),
              AllOf(ContainsRegex("is a second consumer of buffer 'in', after core .* at misuse_test.cpp:[0-9]+"),
                    HasSubstr("(0,0) compute"), HasSubstr("(0,0) writer")));
}

TEST_F(Misuse, ASemaphoreThatNobodySignals) {
  const Semaphore token = program_.semaphore("token");
  program_.reader({1, 0}, std::bind_front(pass_token, token, LogicalCore{2, 0}));
  program_.reader({2, 0}, std::bind_front(pass_token, token, LogicalCore{3, 0}));
  const std::string text = error();
  EXPECT_THAT(
      text,
      ContainsRegex(
          R"(cpp:[0-9]+: core \(1,0\) reader waits for semaphore 'token' to reach 1; it is at 0.*No thread is left to signal it)"));
  EXPECT_THAT(text, testing::Not(HasSubstr("(2,0)"))) << "it only waits for the first";
}

TEST_F(Misuse, ACycleOfWaitsAcrossCoresIsShownInOrder) {
  const Semaphore token = program_.semaphore("token");
  for (int x = 0; x < 3; ++x) program_.writer({x, 0}, std::bind_front(pass_token, token, LogicalCore{(x + 1) % 3, 0}));
  program_.compute({5, 5}, std::bind_front(push, in_, 1));
  EXPECT_THAT(
      error(),
      ContainsRegex(
          R"(cycle of waits:.*\(0,0\) writer waits.*from core \(2,0\).*\(2,0\) writer waits.*from core \(1,0\).*\(1,0\) writer waits.*from core \(0,0\).*3 of its 4 threads)"));
}

TEST_F(Misuse, WaitingForPagesThatNeverCome) {
  fill({0, 0}, 2);
  program_.compute({0, 0}, std::bind_front(pop, in_, 3, 3));
  EXPECT_THAT(error(), AllOf(HasSubstr("compute waits for 3 pages in buffer 'in', which has 2"),
                             HasSubstr("No thread is left to push")));
}

TEST_F(Misuse, PoppingMoreThanWasPushed) {
  fill({0, 1}, 2);
  program_.compute({0, 1}, std::bind_front(pop, in_, 2, 3));
  EXPECT_THAT(
      error(),
      ContainsRegex(R"(cpp:[0-9]+: core \(0,1\) compute pops 3 pages of buffer 'in', and has waited for only 2)"));
}

TEST_F(Misuse, PushingBeforeTheReadBarrier) {
  program_.reader({0, 0}, std::bind_front(read_page, x_, in_, 0, 0));
  EXPECT_THAT(error(), ContainsRegex(
                           R"(reader pushes buffer 'in' before a barrier for its transfer at misuse_test.cpp:[0-9]+)"));
}

TEST_F(Misuse, ReadingPastATensor) {
  program_.reader({0, 0}, std::bind_front(read_page, x_, in_, 2, 0));
  EXPECT_THAT(error(), HasSubstr("reads page 2 of tensor 'x', which has 2 pages"));
}

TEST_F(Misuse, WritingPastTheReservedPages) {
  program_.reader({0, 0}, std::bind_front(read_page, x_, in_, 0, 1));
  EXPECT_THAT(error(), HasSubstr("writes slot 1 of buffer 'in' on core (0,0), where 1 pages are reserved"));
}

// An n150's core has 1,393,312 B free, and the tensor's 32,768 tiles put 512 on each.
TEST_F(Misuse, BuffersThatRunIntoATensor) {
  program_.output("kept", 32 * 512, 32 * 64, Format::BFloat16, Memory::L1);
  program_.circular_buffer("large", 128);
  fill({0, 0}, 1);
  static_assert((512 + 64 + 128) * 2048 - 1'393'312 == 48'480);
  EXPECT_THAT(error(), ContainsRegex(R"(on core \(0,0\).*buffer 'large' .* overlaps tensor 'kept' .* by 48,480 B)"));
}

}  // namespace
}  // namespace tensim::kernel
