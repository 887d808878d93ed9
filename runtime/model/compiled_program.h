// A HostProgram with its graphs compiled. The host's part runs here.
#pragma once

#include <atomic>
#include <map>

#include "compiler/import/stablehlo/host_program.h"
#include "runtime/model/graph_runner.h"
#include "runtime/simulate/run.h"

namespace tensim::runtime {

// The way that one run went.
struct ControlPath {
  std::vector<uint32_t> graphs;                          // In order, up to one past the limit of a profile.
  std::map<const compiler::Statement*, int64_t> counts;  // Trips of each loop, and visits to each branch.
  bool operator==(const ControlPath&) const = default;
};

class CompiledProgram {
 public:
  // Each of these throws an Error.
  CompiledProgram(compiler::HostProgram program, Simulations& simulations, const RunOptions& options,
                  bool explaining = false);
  CompiledProgram(const CompiledProgram&) = delete;
  CompiledProgram& operator=(const CompiledProgram&) = delete;

  // A result without a sharding of its own has the one that the compiler chose.
  [[nodiscard]] const compiler::HostProgram& program() const { return program_; }

  // A loop ends, with an Error, once `stop` is set.
  std::vector<kernels::HostArray> run(std::span<const kernels::HostArray> arguments, ControlPath& path,
                                      const std::atomic<bool>& stop = false);

  // The graphs of that run, one after another. Without one, a loop that needs values is taken to make one trip, and a
  // branch to take its longest way. Each of the host's loops and branches is among the host ops.
  [[nodiscard]] compiler::Executable along(const ControlPath* path) const;

 private:
  class Runner;
  void assume(const std::vector<compiler::Statement>& block, ControlPath& path) const;

  compiler::HostProgram program_;
  std::vector<compiler::Executable> graphs_;
  std::vector<GraphRunner> runners_;
};

}  // namespace tensim::runtime
