// How a device op appears in reports.
#pragma once

#include "kernels/core/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// The chips on which an op's kernels were compared with a measurement. docs/accuracy.md lists the data.
enum class CheckedOn : uint8_t { Neither, Wormhole, Blackhole, Both };

// The release whose host code and kernels are modelled.
inline constexpr std::string_view kModelledTtnn = "0.81.1";

struct Description {
  std::string name;
  std::string detail;
  CheckedOn checked = CheckedOn::Neither;
  // The files of TTNN whose work is simulated, without folder or ending. Empty where that is not stated.
  std::vector<std::string_view> kernels;
};

// Adds clauses such as "the sliding window is ignored" to a list that is parted by "; ", unless they are there.
void add_approximation(std::string& to, std::string_view clauses);

}  // namespace tensim::kernels
