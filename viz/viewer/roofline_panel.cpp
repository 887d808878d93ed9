// Each distinct op's arithmetic against its DRAM traffic, under the board's peaks.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "viz/viewer/keys.h"
#include "viz/viewer/log_plot.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

constexpr double kTileElements = kernels::kTileSide * kernels::kTileSide;
constexpr double kProductFlops = 2 * kernels::kTileSide * kTileElements;

struct Dot {
  size_t simulation = 0;
  double intensity = 0;  // Infinite without DRAM traffic.
  double tflops = 0;
};

std::vector<Dot> dots_of(const Run& run) {
  std::vector<Dot> dots;
  for (size_t index = 0; index < run.launches.size(); ++index) {
    const runtime::Simulation& simulation = run.profile.simulations[index];
    const sim::RunStats& stats = simulation.stats;
    const double flops = static_cast<double>(stats.tiles.matmul) * kProductFlops +
                         static_cast<double>(stats.tiles.fpu + stats.tiles.sfpu) * kTileElements;
    if (flops > 0 && run.launches[index].calls > 0)
      dots.push_back({index, flops / static_cast<double>((stats.dram_read + stats.dram_written).count),
                      flops / simulation.kernel_ns / 1000});
  }
  return dots;
}

double peak_tflops(const sim::Board& board, kernels::MathFidelity fidelity) {
  return board.grid.cores() * kProductFlops /
         board.to_ns(board.compute.matmul_phase * (static_cast<int>(fidelity) + 1)) / 1000;
}

void draw_roofs(const LogPlot& plot, const Run& run) {
  const sim::Board& board = *run.board;
  const double tb_per_s = board.dram_gb_per_s() / 1000;
  std::set<kernels::MathFidelity> fidelities = {kernels::MathFidelity::LoFi};
  for (const runtime::Simulation& simulation : run.profile.simulations) {
    if (simulation.stats.tiles.matmul > 0) fidelities.insert(simulation.spec.compute.fidelity);
  }
  const auto name = [](ImVec2 corner, const std::string& text) {
    label({corner.x - 20 * em(), corner.y - 1.1 * em(), corner.x - 0.4 * em(), corner.y}, text,
          {kText, Align::Right, true});
  };
  for (const kernels::MathFidelity fidelity : fidelities) {
    const double peak = peak_tflops(board, fidelity);
    line(plot.at(peak / tb_per_s, peak), plot.at(INFINITY, peak), kText, em() / 10);
    name(plot.at(INFINITY, peak),
         fmt::format("{}: {:.0f} TFLOP/s", boost::describe::enum_to_string(fidelity, ""), peak));
  }
  const double knee = peak_tflops(board, kernels::MathFidelity::LoFi) / tb_per_s;
  const double least = plot.x().least;
  line(plot.at(least, least * tb_per_s), plot.at(knee, knee * tb_per_s), kText, em() / 10);
  const double middle = std::sqrt(least * knee);
  name(plot.at(middle, middle * tb_per_s), fmt::format("DRAM: {:.0f} GB/s", board.dram_gb_per_s()));
}

}  // namespace

void draw_roofline(Session& session) {
  const Run& run = session.run();
  const std::vector<Dot> dots = dots_of(run);
  say(fmt::format("A dot's area is its share of the time. Work on padding counts. Ops that never touch DRAM are at the "
                  "right edge, and {} that only move data are left out.",
                  run.launches.size() - dots.size()),
      kMuted);
  legend(kBoundKeys);
  const auto text = [](double value) { return fmt::format("{:g}", value); };
  const double peak = peak_tflops(*run.board, kernels::MathFidelity::LoFi);
  LogAxis x{"FLOPs for each byte of DRAM traffic", 1, 3000 * peak / run.board->dram_gb_per_s(), text};
  LogAxis y{"TFLOP/s", 1, 1.2 * peak, text};
  for (const Dot& dot : dots) {
    x.least = std::min(x.least, dot.intensity);
    y.least = std::min(y.least, dot.tflops);
    if (std::isfinite(dot.intensity)) x.most = std::max(x.most, dot.intensity);
  }
  y.least = std::min(y.least, std::pow(10, std::floor(std::log10(x.least))) * run.board->dram_gb_per_s() / 1000);
  LogPlot plot(remaining(), x, y);
  draw_roofs(plot, run);
  for (size_t index = 0; index < dots.size(); ++index) {
    const auto& [first, calls] = run.launches[dots[index].simulation];
    const double share = static_cast<double>(calls) * run.simulation(first).kernel_ns / run.profile.kernel_ns;
    plot.dot(index, plot.at(dots[index].intensity, dots[index].tflops),
             em() * std::clamp(1.8 * std::sqrt(share), 0.2, 1.8), colour_of(run.profile.ops[first].bound),
             dots[index].simulation == session.launch().simulation);
  }
  if (!plot.pointed_at()) return;
  const Dot& dot = dots[*plot.pointed_at()];
  const size_t op = run.launches[dot.simulation].first;
  tooltip(
      fmt::format("{}\n{:.3g} TFLOP/s, {}", run.describe(op), dot.tflops,
                  std::isfinite(dot.intensity) ? fmt::format("{:.3g} FLOPs a byte", dot.intensity) : "all from L1"));
  if (plot.clicked()) session.select_op(op);
}

}  // namespace tensim::viz
