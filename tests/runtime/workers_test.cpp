#include "base/workers.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "support.h"

namespace tensim::runtime {
namespace {

using testing::HasSubstr;

TEST(Workers, ReturnResultsInTaskOrderWhateverTheirSize) {
  const auto results =
      run_in_workers(7, [](size_t index) { return std::string(index * 300'000, 'a' + index); }, {.jobs = 3});
  ASSERT_EQ(results.size(), 7);
  for (size_t index = 0; index < results.size(); ++index)
    EXPECT_EQ(results[index].text, std::string(index * 300'000, 'a' + index));
}

TEST(Workers, AreAsManyProcessesAsJobsAndAreAllReaped) {
  std::set<std::string> processes;
  for (const TaskResult& result : run_in_workers(12, [](size_t) { return std::to_string(getpid()); }, {.jobs = 3}))
    processes.insert(result.text);
  EXPECT_EQ(processes.size(), 3);
  EXPECT_FALSE(processes.contains(std::to_string(getpid())));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Workers, ATaskThatThrowsOrDiesFailsAlone) {
  const auto task = [](size_t index) -> std::string {
    if (index == 1) throw Error("too big");
    if (index == 2) std::raise(SIGKILL);
    if (index == 3) _exit(7);
    return "done";
  };
  const auto results = run_in_workers(5, task, {.jobs = 1});
  EXPECT_TRUE(results[0].succeeded && results[4].succeeded);
  EXPECT_FALSE(results[1].succeeded || results[2].succeeded || results[3].succeeded);
  EXPECT_EQ(results[1].text, "too big");
  EXPECT_THAT(results[2].text, HasSubstr("died (Killed)"));
  EXPECT_THAT(results[3].text, HasSubstr("status 7"));
}

TEST(Workers, ReportProgressAfterEachTask) {
  std::vector<size_t> seen;
  run_in_workers(3, [](size_t) { return ""; },
                 {2, [&](size_t done, size_t total) { seen.push_back(10 * done + total); }});
  EXPECT_THAT(seen, testing::ElementsAre(13, 23, 33));
}

TEST(Workers, EndWhenTheirCallerIsInterrupted) {
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  const pid_t caller = fork();
  if (caller == 0) {
    std::signal(SIGINT, SIG_DFL);
    const auto endless = [&](size_t) {
      if (write(pipe_ends[1], "!", 1) == 1) pause();
      return "";
    };
    run_in_workers(1, endless, {.jobs = 1});
    _exit(0);
  }
  close(pipe_ends[1]);
  char byte = 0;
  ASSERT_EQ(read(pipe_ends[0], &byte, 1), 1);
  kill(caller, SIGINT);
  waitpid(caller, nullptr, 0);
  // The pipe ends only once the worker, which holds it open, has gone too.
  EXPECT_EQ(read(pipe_ends[0], &byte, 1), 0);
  close(pipe_ends[0]);
}

}  // namespace
}  // namespace tensim::runtime
