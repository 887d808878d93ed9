// The long loops of one build of an op, and how many of their turns its kernels are to go through.
//
// skip_ahead.h builds an op with its loops cut short. Each loop loses the same share of its turns, so cores still
// contend with the same others, and end in the same order.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/core/program.h"

namespace tensim::kernels {

class Loops {
 public:
  // The loops at one nesting go through `kept` turns for each `of`.
  struct Cut {
    int64_t kept = 0;
    int64_t of = 0;

    [[nodiscard]] int64_t applied_to(int64_t turns) const;
  };

  Loops() = default;
  Loops(Cut outer, Cut inner) : cuts_{outer, inner} {}

  // Notes a loop over `units`, `period` to a turn, and returns the units that are left of it.
  int64_t add(int64_t units, int64_t period, Nesting nesting);

  // Of the longest loop, before any cut.
  [[nodiscard]] int64_t turns(Nesting nesting) const;
  // The units of all the loops that a cut would leave.
  [[nodiscard]] double units(Nesting nesting, Cut cut) const;

  // What the whole op writes, if its loops do not tell.
  std::optional<Bytes> dram_written;

 private:
  struct Loop {
    int64_t units;
    int64_t period;

    [[nodiscard]] int64_t left_by(Cut cut) const { return cut.applied_to(units / period) * period + units % period; }
  };

  std::array<Cut, 2> cuts_;
  std::array<std::vector<Loop>, 2> loops_;
};

}  // namespace tensim::kernels
