// How fast the simulator is, as a ratio to a bare SystemC event loop on the same machine in the same run.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <deque>
#include <systemc>

#include "base/error.h"
#include "runtime/simulate/run.h"

namespace tensim {
namespace {

struct Work {
  double seconds = 0;             // In all.
  double simulating_seconds = 0;  // Without compiling.
  double count = 0;               // Events, or NoC transfers.
  double peak_megabytes = 0;
};

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Does nothing but ask to be woken again.
class Ticker : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Ticker);
  Ticker(const sc_core::sc_module_name& name, uint64_t period, int64_t& events)
      : sc_module(name), period_(sc_core::sc_time::from_value(period)), events_(events) {
    SC_METHOD(tick);
  }

 private:
  void tick() {
    ++events_;
    next_trigger(period_);
  }

  sc_core::sc_time period_;
  int64_t& events_;
};

// As many processes as a Blackhole has RISC-V processors, woken about as often as a kernel that waits on DRAM.
Work bare_loop() {
  constexpr int kProcesses = 600;
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  int64_t events = 0;
  std::deque<Ticker> tickers;
  for (int i = 0; i < kProcesses; ++i) tickers.emplace_back(sc_core::sc_gen_unique_name("ticker"), 300 + i, events);
  const auto start = std::chrono::steady_clock::now();
  sc_core::sc_start(sc_core::sc_time::from_value(10'000'000));
  const double seconds = seconds_since(start);
  return {seconds, seconds, static_cast<double>(events)};
}

Work run_model(const std::string& model, const sim::Board& board) {
  const auto start = std::chrono::steady_clock::now();
  const compiler::Executable executable = compiler::compile(model, board, {});
  const double compiling = seconds_since(start);
  const runtime::Profile profile =
      runtime::run(executable, board, {.parallelism = {.jobs = 1}, .first_iteration = false});
  Work work{.seconds = seconds_since(start)};
  work.simulating_seconds = work.seconds - compiling;
  for (const runtime::Simulation& simulation : profile.simulations)
    work.count += static_cast<double>(simulation.stats.transfers);
  return work;
}

// In a process of its own, so that the peak memory is this work's.
Work measure(const std::function<Work()>& action) {
  std::array<int, 2> channel{};
  std::fflush(stdout);
  const pid_t child = pipe(channel.data()) == 0 ? fork() : -1;
  if (child < 0) throw Error("cannot start a process");
  Work work;
  if (child == 0) {
    try {
      work = action();
      _exit(write(channel[1], &work, sizeof work) == sizeof work ? 0 : 1);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
  }
  close(channel[1]);
  const bool answered = read(channel[0], &work, sizeof work) == sizeof work;
  close(channel[0]);
  rusage usage{};
  wait4(child, nullptr, 0, &usage);
  if (!answered) throw Error("the benchmark failed");
  work.peak_megabytes = static_cast<double>(usage.ru_maxrss) / 1024;
  return work;
}

void report(const std::vector<std::string>& models, const std::vector<std::string>& devices) {
  const Work bare = measure(bare_loop);
  const double event_seconds = bare.seconds / bare.count;
  fmt::print("Bare SystemC loop: {:.1f} million events a second\n\n", 1e-6 / event_seconds);
  fmt::print("{:<32}{:<7}{:>8}{:>9}{:>11}{:>8}{:>17}\n", "Model, in one process", "Board", "Wall", "Memory",
             "Transfers", "M/s", "Events/transfer");
  for (const std::string& model : models) {
    for (const std::string& device : devices) {
      const sim::Board board = sim::load_board(device);
      const Work work = measure([&] { return run_model(model, board); });
      const double transfer_seconds = work.simulating_seconds / work.count;
      fmt::print("{:<32.31}{:<7}{:>6.2f} s{:>6.0f} MB{:>11.0f}{:>8.1f}{:>17.2f}\n",
                 std::filesystem::path(model).stem().string(), board.name, work.seconds, work.peak_megabytes,
                 work.count, 1e-6 / transfer_seconds, transfer_seconds / event_seconds);
    }
  }
}

}  // namespace
}  // namespace tensim

int main(int argc, char** argv) {
  std::vector<std::string> models;
  std::vector<std::string> devices = {"n150", "p150"};
  CLI::App app("Measures how fast models simulate, beside a bare SystemC event loop.");
  app.add_option("MODEL", models, "TTIR files")->required();
  app.add_option("--device", devices, "Boards (default: n150 and p150)");
  CLI11_PARSE(app, argc, argv);
  try {
    tensim::report(models, devices);
  } catch (const std::exception& error) {
    fmt::print(stderr, "tensim-benchmark: {}\n", error.what());
    return 1;
  }
}
