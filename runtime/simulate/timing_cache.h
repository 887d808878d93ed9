// Simulated ops on the disk, so that a run simulates only what no earlier one has.
//
// An entry is keyed by the op's timing_key, the board, the simulator's sources and whether it may skip ahead. It
// carries a checksum. One that is damaged or cannot be written costs a simulation and nothing else.
#pragma once

#include <filesystem>
#include <optional>

#include "kernels/core/op.h"
#include "runtime/simulate/cache_folder.h"
#include "sim/board/board.h"
#include "sim/statistics/run_stats.h"

namespace tensim::runtime {

class TimingCache {
 public:
  // Keeps nothing.
  TimingCache() = default;
  // The board's `config` and `grid` must describe it. Past `limit`, the oldest entries go.
  TimingCache(const std::filesystem::path& folder, const sim::Board& board, Bytes limit = Bytes(int64_t{1} << 29));
  static TimingCache of_user(const sim::Board& board);

  [[nodiscard]] std::optional<sim::RunStats> find(const kernels::DeviceOp& op, bool exact) const;
  void keep(const kernels::DeviceOp& op, const sim::RunStats& stats, bool exact) const;

 private:
  [[nodiscard]] std::string key_of(const kernels::DeviceOp& op, bool exact) const;

  CacheFolder folder_;
  std::string board_;  // A hash.
};

// As they lie in memory, which only the same simulator can read.
std::string packed(const sim::RunStats& stats);
sim::RunStats unpacked(std::string_view bytes);

// A hash of the sources, which the build makes.
const char* simulator_version();

}  // namespace tensim::runtime
