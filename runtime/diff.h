// Two profiles of one model, side by side. Ops are matched by the model's own ops that they stand for, so a fused op
// meets all those that it replaced.
#pragma once

#include <array>

#include "runtime/profile.h"

namespace tensim::runtime {

// The simulator's error against silicon, in docs/accuracy.md: a smaller difference says nothing.
inline constexpr double kTotalErrorBand = 0.05;
inline constexpr double kOpErrorBand = 0.10;

enum class Verdict : uint8_t { TooClose, FirstIsFaster, SecondIsFaster };
Verdict verdict(double first_ns, double second_ns, double band);

struct DiffSide {
  double kernel_ns = 0;
  std::vector<std::string> ops;  // Their names, in order.
  std::string memory;            // Where the costliest of them leaves its result.
};

struct DiffGroup {
  compiler::Source source;  // That of its costliest op.
  std::array<DiffSide, 2> sides;
};

struct Diff {
  std::array<Profile, 2> profiles;
  std::vector<DiffGroup> groups;  // The greatest change first.
};

Diff diff(Profile first, Profile second);

}  // namespace tensim::runtime
