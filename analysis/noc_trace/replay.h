// Replays a NoC trace on the simulated chip.
#pragma once

#include "analysis/noc_trace/trace_file.h"

namespace tensim::analysis {

struct TraceReplay {
  std::string file;
  std::string board;
  Cycles simulated;  // From the trace's first event to its last completion.
  Cycles measured;
  int64_t cores = 0;
  int64_t reads = 0;
  int64_t writes = 0;
  int64_t multicasts = 0;
  int64_t barriers = 0;
  Bytes moved;
  double busiest_link = 0;  // Shares of the simulated time.
  double busiest_bank = 0;
  std::map<std::string, int64_t> left_out;
};

// Each call is made when the trace says that it was. When it completes is simulated.
TraceReplay replay_noc_trace(const std::filesystem::path& path, const sim::Board& board);

}  // namespace tensim::analysis
