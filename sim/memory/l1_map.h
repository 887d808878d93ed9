// What lies where in one core's L1. Circular buffers grow up from the reserved region, and tensors down from the top.
#pragma once

#include <string>
#include <vector>

#include "sim/board/board.h"
#include "sim/memory/l1_occupant.h"

namespace tensim::sim {

class L1Map {
 public:
  explicit L1Map(const Board& board) : board_(&board), buffers_end_(board.l1_reserved), tensors_start_(board.l1_size) {}

  void add_buffer(std::string name, Bytes size);
  void add_tensor(std::string name, Bytes size);

  [[nodiscard]] Bytes used() const { return buffers_end_ - board_->l1_reserved + board_->l1_size - tensors_start_; }
  [[nodiscard]] bool overflows() const { return buffers_end_ > tensors_start_; }
  [[nodiscard]] const std::vector<L1Occupant>& occupants() const { return occupants_; }

  // The need, the limit, and a line for each occupant.
  [[nodiscard]] std::string describe() const;

 private:
  const Board* board_;
  Bytes buffers_end_;
  Bytes tensors_start_;
  std::vector<L1Occupant> occupants_;
};

}  // namespace tensim::sim
