// Why a model was compiled as it was, and what would make it faster.
#pragma once

#include "runtime/model.h"
#include "runtime/run.h"

namespace tensim::runtime {

struct Advice {
  std::string topic;  // One word, such as "trace", "format" or "buffers".
  std::string text;
  double saved_ns = 0;
  bool simulated = false;  // Otherwise it is the most that could be saved.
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
  Profile profile;
  compiler::Decisions decisions;
  Bytes l1_free;
  std::string l1_peak_at;
  std::vector<L1Occupant> l1_at_peak;  // From the top.
  std::vector<Advice> advice;          // The greatest saving first.
};

Explanation explain(const Model& model, Simulations& simulations, const RunOptions& options);

}  // namespace tensim::runtime
