// Two profiles of one model, side by side. Ops are matched by the model's own ops that they stand for, so a fused op
// meets all those that it replaced.
#pragma once

#include <array>

#include "runtime/profile/error_range.h"

namespace tensim::analysis {

enum class Verdict : uint8_t { TooClose, FirstIsFaster, SecondIsFaster };
Verdict verdict(const runtime::Estimate& first, const runtime::Estimate& second);

struct DiffSide {
  runtime::Estimate kernels;
  std::vector<std::string> ops;     // Their names, in order.
  std::string memory;               // Where the costliest of them leaves its result.
  std::optional<size_t> costliest;  // An index into its profile's ops.
};

// "3 Reshape, Matmul -> dram"
std::string ops_text(const DiffSide& side);

struct DiffGroup {
  compiler::Source source;  // That of its costliest op.
  std::array<DiffSide, 2> sides;
};

struct Diff {
  std::array<const runtime::Profile*, 2> profiles;
  std::vector<DiffGroup> groups;                // The greatest change first.
  std::array<std::vector<size_t>, 2> group_of;  // For each op of each profile.
};

// The profiles must outlive the result.
Diff diff(const runtime::Profile& first, const runtime::Profile& second);

}  // namespace tensim::analysis
