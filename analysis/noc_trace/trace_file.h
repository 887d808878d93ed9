// A tt-metal NoC trace: every NoC call of one op, with the cycle at which it was made.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "sim/board/board.h"
#include "sim/noc/multicaster.h"
#include "sim/statistics/run_stats.h"

namespace tensim::analysis {

struct NocCall {
  enum class Kind : uint8_t { Read, Write, Multicast, ReadBarrier, WriteBarrier, Flush, Other };

  Kind kind = Kind::Other;
  Cycles time;        // From the trace's first event.
  int64_t event = 0;  // Its place in the file.
  NocId noc = NocId::Noc0;
  sim::NocRectangle target;  // One tile, unless it is a multicast.
  Bytes size;
};

struct TracedProcessor {
  NocCoord core;
  sim::Risc risc = sim::Risc::Brisc;
  auto operator<=>(const TracedProcessor&) const = default;
};

// The times at which things ended are kept apart from the calls, so that a replay cannot depend on them.
struct NocTrace {
  std::map<TracedProcessor, std::vector<NocCall>> calls;  // Each in order of time.
  Cycles measured;                                        // From the first event to the last.
  std::map<std::string, int64_t> left_out;                // Events that cannot be replayed, by type.
};

// Throws an Error that names the event at fault, such as one on a tile that the board does not have.
NocTrace read_noc_trace(const std::filesystem::path& path, const sim::Board& board);

}  // namespace tensim::analysis
