// Why a model was compiled as it was, and what would make it faster.
#pragma once

#include "runtime/model/model.h"
#include "runtime/simulate/run.h"

namespace tensim::analysis {

struct Advice {
  std::string topic;  // One word, such as "trace", "format" or "buffers".
  std::string text;
  double saved_ns = 0;
  bool simulated = false;     // Otherwise it is the most that could be saved.
  bool too_close = false;     // The saving is within the simulator's error.
  std::string detail;         // Lines that say more, if any.
  std::string option;         // What applies it, as one would type it.
  std::optional<double> pcc;  // Of the worst output with the change, where values are known.
};

// Drops what saves too little of `whole_ns` to be worth saying, and puts the greatest saving first.
void rank_advice(std::vector<Advice>& advice, double whole_ns);

struct L1Occupant {
  std::string name;
  std::string tensor;  // Its shape and memory.
  Bytes address;
  Bytes size;
};

struct Explanation {
  runtime::Profile profile;
  compiler::Decisions decisions;
  Bytes l1_free;
  std::string l1_peak_at;
  std::vector<L1Occupant> l1_at_peak;  // From the top.
  std::vector<Advice> advice;          // The greatest saving first.
  std::vector<Advice> model_changes;   // The same, for what no option applies.
  // Of a vendor's plan: tensim's own for the same TTIR, if that is known.
  std::optional<runtime::Profile> own_plan;
};

// If the model has values, the profile and each piece of simulated advice have their PCC.
Explanation explain(const runtime::Model& model, runtime::Simulations& simulations, const runtime::RunOptions& options);

}  // namespace tensim::analysis
