#include "sim/memory/l1_map.h"

#include <fmt/core.h>

namespace tensim::sim {

void L1Map::add_buffer(std::string name, Bytes size) {
  occupants_.push_back({std::move(name), buffers_end_, size});
  buffers_end_ += round_up(size, board_->l1_alignment);
}

void L1Map::add_tensor(std::string name, Bytes size) {
  tensors_start_ = tensors_start_ - round_up(size, board_->l1_alignment);
  occupants_.push_back({std::move(name), tensors_start_, size, true});
}

std::string L1Map::describe() const {
  std::string text = fmt::format("needs {} of L1, and {} are free:", to_string(used()), to_string(board_->l1_free()));
  for (const L1Occupant& occupant : occupants_) {
    text += fmt::format("\n  {} {:<17}{:>14}", occupant.is_tensor ? "tensor" : "buffer", occupant.name,
                        to_string(occupant.size));
  }
  return text;
}

}  // namespace tensim::sim
