#include "runtime/script/memory.h"

namespace tensim::runtime::script {
namespace {

constexpr std::string_view kWayOut =
    "Free a tensor with ttnn.deallocate, or keep it in DRAM with memory_config=ttnn.DRAM_MEMORY_CONFIG";

std::string listed(const std::vector<std::string>& lines) {
  constexpr size_t kMostListed = 5;
  std::string text;
  for (const std::string& line : std::views::take(lines, kMostListed)) text += "\n  " + line;
  if (lines.size() > kMostListed) text += fmt::format("\n  and {} more", lines.size() - kMostListed);
  return text;
}

}  // namespace

std::string Memory::Block::text() const {
  return fmt::format("'{}', made at {}, takes {} of each core", source.name, source.location, to_string(size));
}

Memory::Memory(const sim::Board& board, Bytes l1_small_size)
    : dram_size_(board.dram_size()), l1_base_(board.l1_reserved), l1_(board.l1_size - l1_small_size) {}

void Memory::take_dram(Bytes size) {
  if (const Bytes left = dram_size_ - dram_used_; size > left)
    throw OutOfMemory("out of memory: the tensor needs {} of DRAM, and {} are free", to_string(size), to_string(left));
  dram_used_ += size;
  dram_peak_ = std::max(dram_peak_, dram_used_);
}

Bytes Memory::take_l1(Bytes size, const compiler::Source& source) {
  if (const Bytes address = l1_.first_fit(size); address >= l1_base_) {
    l1_.add({address, size, blocks_made_++, source});
    return address;
  }
  std::vector<Block> largest;
  for (const auto& [address, block] : l1_.blocks()) largest.push_back(block);
  std::ranges::sort(largest, {}, [](const Block& block) { return std::pair(-block.size.count, block.serial); });
  std::vector<std::string> lines;
  std::ranges::transform(largest, std::back_inserter(lines), &Block::text);
  throw OutOfMemory("out of memory: the tensor needs {} of L1 on each core, and the widest gap is {}{}\n{}",
                    to_string(size), to_string(l1_.widest_gap(l1_base_)), listed(lines), kWayOut);
}

Bytes Memory::fit_buffers(Bytes size, Bytes allowed) {
  const Bytes lowest = l1_.lowest();
  const Bytes end = l1_base_ + size;
  if (end <= lowest + allowed) {
    l1_peak_ = std::max(l1_peak_, size + l1_.used());
    return std::max(end - lowest, Bytes());
  }
  const std::string room =
      fmt::format("the buffers fit {}, with smaller blocks in the op's config", to_string(lowest - l1_base_));
  if (l1_.empty()) {
    throw OutOfMemory(
        "its circular buffers clash with the top of L1: they end at {:#x}, which is {} into the room that "
        "l1_small_size keeps. Lower that, or make {}",
        end.count, to_string(end - lowest), room);
  }
  std::vector<std::string> within;
  for (const auto& [address, block] : l1_.blocks()) {
    if (address < end) within.push_back(fmt::format("{}, from {:#x}", block.text(), address.count));
  }
  throw OutOfMemory(
      "its circular buffers clash with L1 tensors: they end at {:#x}, and the lowest tensor starts at {:#x}, so they "
      "overlap by {}{}\n{}. Or make {}",
      end.count, lowest.count, to_string(end - lowest), listed(within), kWayOut, room);
}

Allocation::Allocation(Memory& memory, bool in_dram, Bytes size, const compiler::Source& source)
    : memory_(&memory), size_(size) {
  if (in_dram) {
    memory.take_dram(size);
  } else {
    address_ = memory.take_l1(size, source);
  }
}

bool Allocation::rise(const compiler::Source& source) {
  if (!address_) return false;
  memory_->release_l1(*address_);
  const Bytes higher = memory_->take_l1(size_, source);
  return std::exchange(address_, higher) != higher;
}

void Allocation::release() {
  if (!is_live()) return;
  if (address_) {
    memory_->release_l1(*address_);
  } else {
    memory_->release_dram(size_);
  }
  memory_ = nullptr;
}

}  // namespace tensim::runtime::script
