// Traces a chip with sc_trace: the filled pages of its circular buffers, and whether each NoC link carries a packet.
//
// Kernels run ahead of SystemC's time, so their changes wait here until it comes to them.
#pragma once

#include <deque>
#include <map>
#include <queue>

#include "sim/systemc/chip_module.h"

namespace tensim::sim {

class Waveform : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Waveform);
  // SystemC takes no traces once it has started, so the buffers are those of the program that is loaded now. A later
  // program's buffer is traced if it has the same core and name.
  Waveform(const sc_core::sc_module_name& name, const ChipModule& chip, sc_core::sc_trace_file* file);

 private:
  struct Level {
    int count = 0;
    bool nonzero = false;
  };
  struct Change {
    sc_core::sc_time time;
    Level* level;
    int by;
    bool operator<(const Change& other) const { return time > other.time; }
  };
  struct RecordedBuffer {
    Level* level;
    BufferTimeline changes;
  };

  void attach();
  void collect();
  void replay();

  const ChipModule& chip_;
  std::vector<Level> links_;
  std::map<std::string, Level> buffers_;  // By the name of the trace.

  Timeline no_loads_{.steps = {Cycles(1), 0}};
  std::vector<LinkUse> link_uses_;
  TrafficRecorder traffic_{&no_loads_, false, &link_uses_};
  std::deque<RecordedBuffer> recorded_;

  std::priority_queue<Change> pending_;
  sc_core::sc_event next_change_;
};

}  // namespace tensim::sim
