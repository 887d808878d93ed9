// The bitonic network on the SFPU that sort, top-k and sampling share.
// It sorts down the columns of two tiles of values, and moves two tiles of indices along.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// A pass loads, swaps and stores every element of the four tiles once. These are the passes that each step takes.
inline constexpr int kPassesToSort64 = 9;
inline constexpr int kPassesToSort32 = 6;
inline constexpr int kPassesToMerge = 1;

struct TilePair {
  CircularBuffer& values;
  CircularBuffer& indices;
};

// Room for so many tiles of each.
TilePair pair_of_buffers(Program& program, LogicalCore core, std::string_view name, int64_t tiles, DataType values,
                         DataType indices);

// Makes a tile of column numbers. Those of 16 bits can be copied from two rows; others are stored one by one.
Kernel generate_indices(DataMover& core, const Program& program, CircularBuffer& indices, bool copies_rows);

// One core's tiles, which lie transposed in `work` between steps.
class SortNetwork {
 public:
  SortNetwork(Program& program, LogicalCore core, TilePair work);

  // Takes `tiles` of each buffer through Dst and back.
  void step(ComputeEngine& core, int passes, int64_t tiles = 2, bool transposing = false) const;
  // The same for tiles that arrive in `in`.
  Kernel take(ComputeEngine& core, TilePair in, int passes, int64_t tiles = 2, bool transposing = true) const;
  // Before the unpacker reads what the last step gave.
  Kernel wait_for_packer(ComputeEngine& core) const;
  // Halves `tiles` of sorted runs, each `kept` tiles long, until the best run is left.
  Kernel merge_runs(ComputeEngine& core, int64_t tiles, int64_t kept) const;
  // Hands on all the values, and then all the indices.
  Kernel give(ComputeEngine& core, TilePair out, int64_t tiles, bool transposing = true) const;

 private:
  TilePair work_;
  CircularBuffer& packed_;
  Cycles pass_;  // For each tile of values.
};

}  // namespace tensim::kernels
