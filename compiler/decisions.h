// What the optimizer chose, and what else it could have. `tensim explain` shows these.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/options.h"

namespace tensim::compiler {

// Where a call came from, for people.
struct Source {
  std::string name;      // The best name that the graph gives: a module path, a weight's name or the op's own label.
  std::string location;  // "model.mlir:88"
  std::vector<std::string> origins;  // A key for each op of the model that it stands for, the same at every level.
  std::vector<std::string> labels;   // The same, by what Tenstorrent's compiler also keeps of each op.
};

struct FusionDecision {
  std::string fusion;
  Source source;
  std::string refusal;  // Empty if it was made.
};

// The whole model's time without one kind of fusion, less its time with it.
struct FusionSaving {
  std::string fusion;
  double ns = 0;
};

struct Alternative {
  std::string text;
  double kernel_ns = 0;
  double with_moves_ns = 0;  // With dispatch, and the copies that its neighbours' tensors would need.
  Override pin;              // What asks for it, but for the match.
};

struct PlacementDecision {
  std::string id;  // By which an override can name the op.
  Source source;
  std::optional<std::string> fidelity;
  Alternative chosen;
  std::vector<Alternative> runners_up;  // Those that were simulated, the fastest first.
  std::string remark;                   // If it was pinned, or spilled.
  std::vector<Override> memories;       // Where its result may be pinned.
};

// A tensor's place in every core's L1, from one step to another, both included.
struct L1Block {
  size_t tensor = 0;
  Bytes address;
  Bytes size;
  size_t first = 0;
  size_t last = 0;
};

struct L1Plan {
  std::vector<L1Block> blocks;
  std::vector<Bytes> scratch;  // For each step: its circular buffers, and the tensors between its device ops.
  Bytes peak;                  // With the gaps between tensors.
  size_t peak_step = 0;
};

struct Decisions {
  std::vector<FusionDecision> fusions;
  std::vector<FusionSaving> savings;
  std::vector<PlacementDecision> placements;
  L1Plan l1;  // Empty unless ops were placed.
};

}  // namespace tensim::compiler
