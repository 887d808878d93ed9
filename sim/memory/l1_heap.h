// The tensors in L1, as TT-Metalium hands it out: each takes the highest gap that fits, the same on every core.
// Circular buffers grow from the bottom, so the heap's user decides how low is too low.
#pragma once

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/units.h"

namespace tensim::sim {

// A Block has an `address` and a `size`.
template <typename Block>
class L1Heap {
 public:
  explicit L1Heap(Bytes top) : top_(top) {}

  // By address.
  [[nodiscard]] const std::map<Bytes, Block>& blocks() const { return blocks_; }
  [[nodiscard]] bool empty() const { return blocks_.empty(); }
  [[nodiscard]] Bytes lowest() const { return empty() ? top_ : blocks_.begin()->first; }
  // With the gaps.
  [[nodiscard]] Bytes used() const { return top_ - lowest(); }

  // The address for a block of this size. It is below all others if no gap fits.
  [[nodiscard]] Bytes first_fit(Bytes size) const {
    Bytes top = top_;
    for (const auto& [address, block] : std::views::reverse(blocks_)) {
      if (top - (address + block.size) >= size) break;
      top = address;
    }
    return top - size;
  }

  [[nodiscard]] Bytes widest_gap(Bytes floor) const {
    Bytes widest;
    for (const auto& [address, block] : blocks_) {
      widest = std::max(widest, address - floor);
      floor = address + block.size;
    }
    return std::max(widest, top_ - floor);
  }

  void add(const Block& block) { blocks_.insert_or_assign(block.address, block); }
  void remove(Bytes address) { blocks_.erase(address); }
  template <typename Predicate>
  void remove_if(Predicate is_dead) {
    std::erase_if(blocks_, [&](const auto& entry) { return is_dead(entry.second); });
  }

  // Lays the blocks out again without gaps, the lowest of them first.
  void close_up() {
    for (auto [address, block] : std::exchange(blocks_, {})) {
      block.address = lowest() - block.size;
      add(block);
    }
  }

 private:
  Bytes top_;
  std::map<Bytes, Block> blocks_;
};

}  // namespace tensim::sim
