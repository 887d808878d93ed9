// `--mesh auto`: the split over all of a board's chips that has the shortest simulated time.
#pragma once

#include "runtime/simulate/run.h"

namespace tensim::runtime {

// The meshes that use every chip, those with the most columns first.
std::vector<MeshShape> whole_meshes(const sim::Board& board);

// The options, with this mesh in place of their own or of `auto`.
RunOptions on_mesh(RunOptions options, MeshShape mesh);

struct MeshCandidate {
  MeshShape mesh;
  double least_ns = 0;
  std::string refusal;  // Why the model cannot run on it.
};

struct FastestMesh {
  compiler::Executable executable;
  std::string note;  // How each candidate fared. Empty if there was no choice.
};

// A candidate whose `least_ns` is above another's time is not compiled. If none runs, it throws each one's reason.
FastestMesh fastest_mesh(std::vector<MeshCandidate> candidates,
                         const std::function<compiler::Executable(MeshShape)>& compile, Simulations& simulations,
                         const RunOptions& options);

// As compiler::compile, and with `auto_mesh` on the fastest mesh.
compiler::Executable compile_graph(const compiler::GraphText& graph, Simulations& simulations,
                                   const RunOptions& options, bool explaining = false);

}  // namespace tensim::runtime
