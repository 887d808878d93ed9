// Gives each L1 tensor an address for as long as it lives, as TT-Metalium would: the highest gap that fits, the same on
// every core. Circular buffers grow from the bottom, and must end below the lowest tensor.
#pragma once

#include <set>

#include "compiler/cost_model.h"

namespace tensim::compiler {

// For each tensor, the first of those that are views of one memory.
std::vector<TensorId> view_roots(const Executable& executable);
bool is_view(const Step& step);

// A step whose buffers would run into a tensor.
struct Clash {
  size_t step = 0;
  std::optional<TensorId> victim;  // A tensor that would best go to DRAM. Unset: the step itself must change.
  Bytes excess;
};

struct Allocation {
  L1Plan plan;
  std::vector<Clash> clashes;  // After each it goes on as if the victim had gone.
  std::vector<Bytes> rooms;    // For each step, the L1 below the lowest tensor that may spill.
  std::set<TensorId> moves;    // It goes on as if each of these rose into the highest gap, as soon as it is made.
};

Allocation allocate_l1(const Executable& executable, CostModel& costs, const std::function<bool(TensorId)>& may_spill,
                       bool may_move);

// What the device must be opened with, for the tables of bilinear upsampling. Other ops keep theirs in DRAM.
Bytes l1_small_size(const Executable& executable);

// The L1 that a step needs beside its own tensors: its circular buffers, and what its device ops hand to each other.
Bytes scratch_of(const Step& step, CostModel& costs);
// The part of that which has its address before the step's result does, such as a convolution's halo.
Bytes held_at_output(const Step& step, const sim::Board& board);

}  // namespace tensim::compiler
