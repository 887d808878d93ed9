// Memory as the NoC sees it: a server that takes one request at a time. A DRAM bank is one, and so is a core's L1.
#pragma once

#include <algorithm>

#include "sim/board/board.h"
#include "sim/statistics/recorders.h"

namespace tensim::sim {

class MemoryPort {
 public:
  static MemoryPort dram_bank(const Board& board) {
    const DramConfig& dram = board.dram;
    const BytesPerCycle rate{dram.bank_gb_per_s * dram.efficiency * 1000 / board.clock_mhz};
    MemoryPort bank(rate);
    bank.read_spacing_ = dram.read_spacing;
    bank.write_spacing_ = dram.write_spacing;
    bank.partial_write_ = dram.partial_write;
    bank.alignment_ = dram.alignment;
    bank.turnaround_ = dram.turnaround;
    bank.read_ahead_ = dram.read_queue / rate;
    bank.write_behind_ = dram.write_queue / rate;
    return bank;
  }
  static MemoryPort l1(const Board& board) {
    MemoryPort l1(board.noc.l1_read_rate);
    l1.read_spacing_ = board.noc.l1_read_spacing;
    return l1;
  }

  struct Service {
    Cycles start;
    Cycles end;
  };

  // The port can work ahead of the NoC only as far as its queue allows, so a blocked endpoint stalls it.
  Service read(Bytes size, Cycles requested, Cycles endpoint_free) {
    read_ += size;
    return serve(size, read_spacing_, std::max(requested, endpoint_free - read_ahead_), false);
  }

  struct Acceptance {
    Cycles left_noc;  // When the last flit fits in the queue.
    Cycles written;
  };

  Acceptance write(Bytes size, Cycles first_flit) {
    written_ += size;
    const Cycles end = serve(size, size < alignment_ ? partial_write_ : write_spacing_, first_flit, true).end;
    return {end - write_behind_, end};
  }

  [[nodiscard]] Bytes bytes_read() const { return read_; }
  [[nodiscard]] Bytes bytes_written() const { return written_; }
  [[nodiscard]] Cycles busy() const { return busy_; }

  void record(const TrafficRecorder& recorder, int bank) {
    recorder_ = &recorder;
    bank_ = bank;
  }

 private:
  explicit MemoryPort(BytesPerCycle rate) : per_byte_(Bytes(1) / rate) {}

  Service serve(Bytes size, Cycles spacing, Cycles ready, bool writing) {
    const Cycles duration = std::max(per_byte_ * size.count, spacing);
    const Cycles start = std::max(ready, free_at_ + turnaround_ * (writing != writing_));
    writing_ = writing;
    busy_ += duration;
    free_at_ = start + duration;
    if (recorder_ != nullptr) [[unlikely]]
      recorder_->bank(bank_, writing, start, free_at_);
    return {start, free_at_};
  }

  Cycles per_byte_;
  Cycles read_spacing_;
  Cycles write_spacing_;
  Cycles partial_write_;
  Bytes alignment_;
  Cycles turnaround_;
  Cycles read_ahead_;
  Cycles write_behind_;

  Cycles free_at_;
  bool writing_ = false;
  Cycles busy_;
  Bytes read_;
  Bytes written_;
  const TrafficRecorder* recorder_ = nullptr;
  int bank_ = 0;
};

}  // namespace tensim::sim
