// What happened on the chip during one program, moment by moment. It is recorded only when someone asks.
//
// Every processor, link and bank gets a Load, whose size does not depend on the program's length. Single waits, buffer
// levels and transfers are kept only where the request says.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "sim/memory/l1_occupant.h"
#include "sim/statistics/load.h"
#include "sim/statistics/run_stats.h"

namespace tensim::sim {

enum class Waiting : uint8_t { Input, Space, Barrier, Semaphore };
inline constexpr int kWaitingCount = 4;

struct Wait {
  Cycles start;
  Cycles end;
  Waiting cause = Waiting::Input;
  int name = -1;  // Of the buffer or semaphore, in Lane::names. -1 for a barrier, or another stage of compute.
};

// One processor. It is busy whenever it runs and does not wait.
struct Lane {
  Cycles start;
  Cycles end;
  Load running;
  std::array<Load, kWaitingCount> waiting;
  std::vector<Wait> waits;
  std::vector<std::string> names;
};

struct BufferLevel {
  Cycles time;
  int64_t filled = 0;  // Pages, from then on.
};

struct BufferTimeline {
  std::string name;
  int64_t pages = 0;
  Bytes page_size;
  std::vector<BufferLevel> levels;
};

struct CoreTimeline {
  LogicalCore core;
  bool detailed = false;  // It has its lanes' waits, and its buffers.
  std::array<std::optional<Lane>, kRiscCount> lanes;
  std::vector<BufferTimeline> buffers;
  std::vector<L1Occupant> l1;
};

enum class TransferKind : uint8_t { Read, Write, Multicast };

// One packet of data.
struct Transfer {
  TransferKind kind = TransferKind::Read;
  Bytes size;
  Cycles start;  // When a write is issued, or a read's request reaches the memory.
  Cycles end;
  std::vector<int> links;  // As Torus numbers them, the sender's first.
};

struct Timeline {
  Steps steps;
  Cycles duration;  // As in RunStats.
  Cycles end;
  std::vector<CoreTimeline> cores;  // Those that run a kernel or hold a tensor.
  std::vector<Load> links;
  std::vector<Load> bank_reads;
  std::vector<Load> bank_writes;
  std::vector<Transfer> transfers;
};

struct TimelineRequest {
  Steps steps;
  std::vector<LogicalCore> detailed_cores;
  bool transfers = false;
  int position = 0;  // Along its line, for an op that several chips run together.
};

}  // namespace tensim::sim
