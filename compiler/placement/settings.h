// Moves from one program config to others near it, by the numbers that it names.
#pragma once

#include "kernels/core/choices.h"

namespace tensim::compiler {

// Legal calls that differ in one setting, which is about half or twice as large. Their tensors may not fit L1.
std::vector<kernels::Call> neighbours(const kernels::Call& call, const sim::Board& board);

// One of `bases` with the legal settings that are nearest to those wished for, by the sum of the squares of their
// relative changes. Unset if none is found.
std::optional<kernels::Call> nearest_legal(std::span<const kernels::Call> bases,
                                           const std::vector<kernels::Setting>& wished, const sim::Board& board);

}  // namespace tensim::compiler
