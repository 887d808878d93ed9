#include "kernels/core/tensor_pages.h"

#include <random>

#include "base/error.h"
#include "kernels/core/costs.h"

namespace tensim::kernels {
namespace {

// TT-Metalium deals L1 pages out to cores in a shuffled order. Any fixed shuffle spreads traffic as well as its own.
std::vector<sim::NocAddress> l1_banks(const sim::Board& board) {
  std::vector<sim::NocAddress> banks;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run must give the same order.
  for (int i = 0; i < board.grid.cores(); ++i) {
    banks.push_back(sim::NocAddress::in_l1(board.position(nth_core(i, board.grid, CoreOrder::AlongRows))));
    std::swap(banks.back(), banks[random() % banks.size()]);
  }
  return banks;
}

}  // namespace

TensorPages::TensorPages(const TensorSpec& spec, const sim::Board& board, bool audited)
    : spec_(spec), page_size_(spec.page_size()), traffic_(audited ? spec.pages() : 0) {
  const auto dram_banks = static_cast<int>(board.dram.banks.size());
  if (spec.sharded()) {
    address_cost_ = step_cost(board, "shard_address");
    shards_.emplace(spec);
    for (const Shard& shard : shards_->all()) {
      if (spec.in_dram()) {
        banks_.push_back(sim::NocAddress::in_dram(static_cast<int>(banks_.size()) % dram_banks));
      } else if (shard.core.x < board.grid.x && shard.core.y < board.grid.y) {
        banks_.push_back(sim::NocAddress::in_l1(board.position(shard.core)));
      } else {
        throw Error("a shard lies on core ({},{}), outside the {}x{} compute grid of {}", shard.core.x, shard.core.y,
                    board.grid.x, board.grid.y, board.name);
      }
    }
    return;
  }
  if (spec.in_dram()) {
    for (int bank = 0; bank < dram_banks; ++bank) banks_.push_back(sim::NocAddress::in_dram(bank));
  } else {
    banks_ = l1_banks(board);
  }
  address_cost_ = interleaved_address_cost(board, std::ssize(banks_));
}

const ShardGrid& TensorPages::shards() const {
  if (!shards_) throw Error("the tensor {} must be sharded", to_string(spec_.shape));
  return *shards_;
}

void TensorPages::transfer_sharded(DataMover& core, int64_t page, Bytes size, int64_t column, bool writing) {
  const auto move = [&](int64_t row, int64_t at_column, Bytes part) {
    const sim::NocAddress address =
        banks_.at(row / shards_->height() * shards_->across() + at_column / shards_->width());
    writing ? core.noc_async_write(address, part) : core.noc_async_read(address, part);
  };
  if (spec_.tiled()) {
    move(page / spec_.width_tiles(), page % spec_.width_tiles(), size);
    return;
  }
  const Bytes element = element_size(spec_.dtype);
  const int64_t end = std::min(column + ceil_div(size.count, element.count), spec_.padded_width());
  while (column < end) {
    const int64_t next = std::min(round_up(column + 1, shards_->width()), end);
    move(page, column, element * (next - column));
    column = next;
  }
}

sim::NocAddress TensorPages::locate(DataMover& core, int64_t page, Bytes size) {
  if (!traffic_.empty()) traffic_.at(page) += static_cast<double>(size.count);
  return address_of(core, page);
}

sim::NocAddress TensorPages::address_of(DataMover& core, int64_t page) {
  core.spend(address_cost_);
  if (!shards_) return banks_[page % banks_.size()];
  const int64_t width = spec_.tiled() ? spec_.width_tiles() : 1;
  return banks_.at(page / width / shards_->height() * shards_->across() + page % width / shards_->width());
}

void TensorPages::note(Range rows, Range columns, double share) {
  if (traffic_.empty()) return;
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    if (!spec_.tiled()) {
      traffic_.at(row) += share * static_cast<double>((element_size(spec_.dtype) * columns.count).count);
      continue;
    }
    for (int64_t column = columns.first; column < columns.end(); ++column) {
      traffic_.at(row * spec_.width_tiles() + column) += share * static_cast<double>(page_size_.count);
    }
  }
}

}  // namespace tensim::kernels
