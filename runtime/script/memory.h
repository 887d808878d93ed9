// The memory of a script's device, as TT-Metalium hands it out.
#pragma once

#include <optional>

#include "base/error.h"
#include "compiler/decisions.h"
#include "sim/board/board.h"
#include "sim/memory/l1_heap.h"

namespace tensim::runtime::script {

struct OutOfMemory : Error {
  using Error::Error;
};

// Each function throws an OutOfMemory that says what is in the way, if there is no room.
class Memory {
 public:
  Memory(const sim::Board& board, Bytes l1_small_size);

  void take_dram(Bytes size);
  void release_dram(Bytes size) { dram_used_ = dram_used_ - size; }
  // Of each core. Gives the address.
  Bytes take_l1(Bytes size, const compiler::Source& source);
  void release_l1(Bytes address) { l1_.remove(address); }
  // An op's circular buffers lie below the tensors while it runs. Gives how far they reach into them, up to `allowed`.
  Bytes fit_buffers(Bytes size, Bytes allowed);

  [[nodiscard]] Bytes lowest_in_l1() const { return l1_.lowest(); }
  [[nodiscard]] Bytes dram_peak() const { return dram_peak_; }
  [[nodiscard]] Bytes l1_peak() const { return l1_peak_; }

 private:
  struct Block {
    Bytes address;
    Bytes size;
    int64_t serial = 0;
    compiler::Source source;

    [[nodiscard]] std::string text() const;
  };

  Bytes dram_size_;
  Bytes dram_used_;
  Bytes dram_peak_;
  Bytes l1_base_;
  Bytes l1_peak_;
  sim::L1Heap<Block> l1_;
  int64_t blocks_made_ = 0;
};

// It is freed with the last tensor that holds it, or sooner when asked.
class Allocation {
 public:
  Allocation(Memory& memory, bool in_dram, Bytes size, const compiler::Source& source);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { release(); }

  [[nodiscard]] bool is_live() const { return memory_ != nullptr; }
  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] std::optional<Bytes> l1_address() const { return address_; }
  void release();
  // Takes the highest gap that fits. False if it is there already, or in DRAM.
  bool rise(const compiler::Source& source);

 private:
  Memory* memory_;
  Bytes size_;
  std::optional<Bytes> address_;  // In L1. DRAM's are not modelled.
};

}  // namespace tensim::runtime::script
