// A StableHLO program as graphs of TTIR, and the control flow that the host runs between them. Holds no MLIR.
//
// The device cannot branch. A short loop with a known count is unrolled, so most programs are one graph.
#pragma once

#include <filesystem>

#include "compiler/executable.h"

namespace tensim::compiler {

using Slot = size_t;  // Holds one tensor between graphs.

struct HostGraph {
  GraphText text;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;  // With none, it need not run.
};

struct Statement {
  enum class Kind : uint8_t {
    Run,     // The graph.
    Copy,    // Each of `from` to its place in `to`, all at once.
    Repeat,  // The one block, `count` times.
    While,   // The second block, for as long as the first leaves `from` true.
    Branch,  // The block that `from` numbers. Out of range, it is the last.
  };
  Kind kind = Kind::Run;
  size_t graph = 0;
  std::vector<Slot> from;
  std::vector<Slot> to;
  int64_t count = 0;
  std::vector<std::vector<Statement>> blocks;
  Source source;
};

struct HostValue {
  Slot slot = 0;
  Declared declared;
  std::string name;
  TensorRole role = TensorRole::Input;
  bool donated = false;  // The caller gives the argument up.
  // As the program says that the caller holds it. `declared` has the sharding.
  bool has_sharding = false;
  bool swapped = false;  // Both axes split one dimension, and axis 1 makes the larger parts.
};

struct HostProgram {
  std::string name;
  MeshShape mesh;
  std::vector<HostValue> arguments;
  std::vector<HostValue> results;
  std::vector<HostGraph> graphs;
  std::vector<Statement> body;
  size_t slots = 0;

  // Whether its one graph takes its arguments and gives its results.
  [[nodiscard]] bool is_one_graph() const;
};

// `text` is in MLIR's generic form. Throws an Error that lists each unsupported op and type, with its source line.
HostProgram import_stablehlo(const std::string& name, const std::string& text);

// Whether the file is for jaxlib to read: MLIR bytecode, or text with StableHLO's ops and none of TTIR's.
bool holds_stablehlo(const std::filesystem::path& path);

// "stablehlo.add", "chlo.erf" and so on.
std::vector<std::string> stablehlo_ops();

}  // namespace tensim::compiler
