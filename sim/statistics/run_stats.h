// What one program did on the chip: how long it ran, and where each core's time went.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/units.h"

namespace tensim::sim {

// The RISC-V processors of a Tensix. The last three run one compute kernel together.
enum class Risc : uint8_t { Brisc, Ncrisc, Unpack, Math, Pack };
inline constexpr int kRiscCount = 5;

// One processor's time. The four parts add up to end - start.
struct TimeSplit {
  Cycles start;
  Cycles end;
  Cycles busy;
  Cycles waiting_for_input;  // For a circular buffer's pages, or for the pipeline stage before.
  Cycles waiting_for_space;  // For room in a circular buffer, or for the pipeline stage after.
  Cycles waiting_for_noc;    // In a barrier, or on a semaphore.
};

struct CoreStats {
  LogicalCore core;
  std::array<std::optional<TimeSplit>, kRiscCount> riscs;  // By Risc. Empty where it had no kernel.
  Bytes l1_used;                                           // Circular buffers and this op's tensors.
};

// Tiles that went through each unit, over all cores.
struct TileCounts {
  int64_t matmul = 0;  // 32x32x32 products.
  int64_t fpu = 0;     // Elementwise ops and reductions on the matrix unit.
  int64_t sfpu = 0;
  int64_t packed = 0;

  TileCounts& operator+=(const TileCounts& other) {
    return *this = {matmul + other.matmul, fpu + other.fpu, sfpu + other.sfpu, packed + other.packed};
  }
};

// One of several chips that run an op together.
struct ChipStats {
  Cycles duration;
  std::array<Cycles, 2> ethernet;  // Time that its busiest link spent sending: to the chip before, and to the next.
};

struct RunStats {
  Cycles duration;  // First kernel start to last kernel end: the profiler's DEVICE KERNEL DURATION.
  std::vector<CoreStats> cores;
  TileCounts tiles;
  int64_t transfers = 0;  // NoC transfers that were routed through the network.
  Bytes dram_read;
  Bytes dram_written;
  Cycles busiest_bank;           // Time that the busiest DRAM bank spent serving.
  Cycles busiest_link;           // Time that the busiest NoC link spent carrying flits.
  std::vector<ChipStats> chips;  // Along their line, if there are several. All of the above is of the slowest.
  int64_t idle_cores = 0;        // Those that were launched with no work. They are not among `cores`.

  // The profiler's CORE COUNT.
  [[nodiscard]] int64_t launched_cores() const { return std::ssize(cores) + idle_cores; }
};

}  // namespace tensim::sim
