#include "runtime/model/fastest_mesh.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/unit_text.h"
#include "compiler/outline.h"
#include "sim/board/mesh.h"

namespace tensim::runtime {
namespace {

[[noreturn]] void refuse_meshes(const std::vector<MeshCandidate>& candidates, const sim::Board& board) {
  const auto is_alike = [&](const MeshCandidate& each) { return each.refusal == candidates[0].refusal; };
  if (std::ranges::all_of(candidates, is_alike)) throw Error("{}", candidates[0].refusal);
  std::string reasons;
  for (const MeshCandidate& each : candidates) reasons += fmt::format("\n{}: {}", to_string(each.mesh), each.refusal);
  throw Error("no mesh of all {} chips of {} runs the model.{}", board.mesh.shape.chips(), board.name, reasons);
}

// The first that DRAM cannot hold has the most columns, and so the fewest weights on a chip. Only it gives advice.
std::vector<MeshCandidate> outlined_meshes(const compiler::GraphText& graph, const sim::Board& board,
                                           const RunOptions& options) {
  std::vector<MeshCandidate> candidates;
  bool has_advised = false;
  for (const MeshShape mesh : whole_meshes(board)) {
    MeshCandidate& candidate = candidates.emplace_back(MeshCandidate{mesh});
    try {
      const compiler::CompileOptions own = on_mesh(options, mesh).compile;
      const compiler::Executable outline = compiler::outline(graph, board, own);
      if (outline.dram_peak <= board.dram_size()) {
        candidate.least_ns = least_ns(outline, board) * static_cast<double>(outline.chunks);
      } else if (std::exchange(has_advised, true)) {
        candidate.refusal = fmt::format("it needs {} of DRAM on each chip", size_text(outline.dram_peak));
      } else {
        check_dram(outline, board, own);
      }
    } catch (const Error& error) {
      candidate.refusal = error.what();
    }
  }
  return candidates;
}

bool names_own_mesh(const compiler::GraphText& graph, const sim::Board& board, const RunOptions& options) {
  try {
    return compiler::outline(graph, board, options.compile).mesh.chips() > 1;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<MeshShape> whole_meshes(const sim::Board& board) {
  const MeshShape cabled = board.mesh.shape;
  std::vector<MeshShape> meshes = {{1, cabled.chips()}, cabled, {cabled.columns, cabled.rows}, {cabled.chips(), 1}};
  std::ranges::sort(meshes);
  meshes.erase(std::ranges::unique(meshes).begin(), meshes.end());
  return meshes;
}

RunOptions on_mesh(RunOptions options, MeshShape mesh) {
  options.auto_mesh = false;
  options.compile.mesh = mesh;
  return options;
}

FastestMesh fastest_mesh(std::vector<MeshCandidate> candidates,
                         const std::function<compiler::Executable(MeshShape)>& compile, Simulations& simulations,
                         const RunOptions& options) {
  std::ranges::sort(candidates, {}, [](const MeshCandidate& each) { return std::pair(each.least_ns, each.mesh); });
  std::optional<compiler::Executable> fastest;
  double fastest_ns = INFINITY;
  std::map<MeshShape, std::string> outcomes;
  for (MeshCandidate& candidate : candidates) {
    std::string& outcome = outcomes[candidate.mesh] = "cannot run it";
    if (!candidate.refusal.empty()) continue;
    if (candidate.least_ns >= fastest_ns) {
      outcome = "at least " + duration_text(candidate.least_ns);
      continue;
    }
    try {
      compiler::Executable executable = compile(candidate.mesh);
      RunOptions own = on_mesh(options, candidate.mesh);
      own.first_iteration = false;
      const double ns = run(executable, simulations, own).total_ns;
      outcome = duration_text(ns);
      if (ns >= fastest_ns) continue;
      fastest_ns = ns;
      fastest = std::move(executable);
    } catch (const Error& error) {
      candidate.refusal = error.what();
    }
  }
  if (!fastest) refuse_meshes(candidates, simulations.board());
  if (candidates.size() == 1) return {std::move(*fastest)};
  std::vector<std::string> listed;
  listed.reserve(outcomes.size());
  for (const auto& [mesh, outcome] : outcomes) listed.push_back(to_string(mesh) + " " + outcome);
  return {std::move(*fastest), fmt::format("The mesh is the fastest of these: {}.", fmt::join(listed, ", "))};
}

compiler::Executable compile_graph(const compiler::GraphText& graph, Simulations& simulations,
                                   const RunOptions& options, bool explaining) {
  const sim::Board& board = simulations.board();
  const auto compile = [&](const RunOptions& own, bool explains) {
    return compiler::compile(graph, board, own.compile, timing_of(simulations, own, explains));
  };
  if (!options.auto_mesh || board.mesh.shape.chips() == 1) return compile(options, explaining);
  std::vector<MeshCandidate> candidates = outlined_meshes(graph, board, options);
  if (std::ranges::none_of(candidates, &std::string::empty, &MeshCandidate::refusal) &&
      names_own_mesh(graph, board, options))
    return compile(options, explaining);
  auto [executable, note] = fastest_mesh(
      std::move(candidates), [&](MeshShape mesh) { return compile(on_mesh(options, mesh), false); }, simulations,
      options);
  if (explaining) executable = compile(on_mesh(options, executable.mesh), true);
  executable.notes.push_back(std::move(note));
  return executable;
}

}  // namespace tensim::runtime
