// How long a profile takes to open, and how a frame's cost changes when the run is made 100 times as long.
// It lays out real frames, but draws none: OpenGL's work follows the vertices, which it counts.
#include "viz/viewer/viewer.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>

#include "runtime/profile/profile_file.h"
#include "runtime/simulate/run.h"

namespace tensim {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

runtime::Profile repeated(const runtime::Profile& once, size_t times) {
  runtime::Profile all = once;
  for (size_t round = 1; round < times; ++round) {
    const size_t first = all.ops.size();
    for (runtime::ProfiledOp op : once.ops) {
      for (size_t& read : op.reads) read += first;
      for (std::string& origin : op.source.origins) origin += std::to_string(round);
      all.ops.push_back(std::move(op));
    }
    for (const runtime::HeldTensor& tensor : once.l1_tensors)
      all.l1_tensors.push_back({tensor.name, tensor.address, tensor.size, tensor.first + first, tensor.last + first});
  }
  all.kernel_ns = 0;
  runtime::schedule(all, runtime::board_of(all));
  return all;
}

void frame(viz::Viewer& viewer) {
  ImGui::NewFrame();
  viewer.draw();
  ImGui::Render();
}

struct FrameCost {
  double ms = INFINITY;
  int vertices = 0;
};

FrameCost frame_cost(viz::Viewer& viewer, viz::Panel panel) {
  viewer.session.panel = panel;
  while (viewer.session.busy()) frame(viewer);
  FrameCost least;
  for (int round = 0; round < 50; ++round) {
    const Clock::time_point start = Clock::now();
    frame(viewer);
    least = {std::min(least.ms, 1000 * seconds_since(start)), ImGui::GetDrawData()->TotalVtxCount};
  }
  return least;
}

void measure(const char* path) {
  ImGui::CreateContext();
  viz::apply_theme(1);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {1600, 1000};
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  io.Fonts->Build();

  const Clock::time_point start = Clock::now();
  runtime::Profile profile = runtime::load_profile(path);
  viz::Viewer first({{{"", profile}}});
  frame(first);
  const double opened = seconds_since(start);
  while (first.session.busy()) frame(first);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("{} ops: the first frame after {:.2f} s, the costliest op's timeline after {:.2f} s, in {} MB\n",
             profile.ops.size(), opened, seconds_since(start), usage.ru_maxrss / 1000);

  profile.graph.reset();  // Otherwise Decisions would compile it.
  const runtime::Profile longer = repeated(profile, 100);
  viz::Viewer usual({{{"", profile}, {"", profile}}});
  viz::Viewer large({{{"", longer}, {"", longer}}});
  fmt::print("{:<10}{:>10}{:>14}{:>7}{:>10}{:>14}\n", "Panel", "Frame, ms", "At 100 times", "Ratio", "Vertices",
             "At 100 times");
  using enum viz::Panel;
  for (const viz::Panel panel : {Chip, Graph, Memory, Roofline, Compare}) {
    const FrameCost a = frame_cost(usual, panel);
    const FrameCost b = frame_cost(large, panel);
    fmt::print("{:<10}{:>10.2f}{:>14.2f}{:>7.1f}{:>10}{:>14}\n", viz::kPanelWords.at(static_cast<size_t>(panel)), a.ms,
               b.ms, b.ms / a.ms, a.vertices, b.vertices);
  }
}

}  // namespace
}  // namespace tensim

int main(int argc, char** argv) {
  if (argc != 2) {
    fmt::print(stderr, "usage: tensim-viewer-benchmark PROFILE\n");
    return 2;
  }
  tensim::measure(argv[1]);
}
