// A tensor as kernels reach it: by page number, wherever in DRAM or L1 that page lies.
#pragma once

#include "kernels/core/shards.h"
#include "sim/core/data_mover.h"

namespace tensim::kernels {

using sim::DataMover;

inline constexpr int64_t kFaceSide = 16;
inline constexpr int64_t kFaceRowsPerTile = 64;

class TensorPages {
 public:
  TensorPages(const TensorSpec& spec, const sim::Board& board, bool audited);

  [[nodiscard]] const TensorSpec& spec() const { return spec_; }
  [[nodiscard]] Bytes page_size() const { return page_size_; }
  // Of a tiled tensor. A block format's bytes are those of its share of the tile.
  [[nodiscard]] Bytes face_row_size() const { return Bytes(page_size_.count / kFaceRowsPerTile); }
  [[nodiscard]] const ShardGrid& shards() const;

  void read(DataMover& core, int64_t page) { read(core, page, page_size_); }
  void write(DataMover& core, int64_t page) { write(core, page, page_size_); }
  // A part of a page. A row's first column matters where rows are split between shards.
  void read(DataMover& core, int64_t page, Bytes size, int64_t column = 0) {
    transfer(core, page, size, column, false);
  }
  void write(DataMover& core, int64_t page, Bytes size, int64_t column = 0) {
    transfer(core, page, size, column, true);
  }

  // Of an output, which the audit must not take for a write.
  void read_back(DataMover& core, int64_t page, Bytes size) { core.noc_async_read(address_of(core, page), size); }
  // Where a page lies, for a write that `core` sends from another chip.
  sim::NocAddress locate(DataMover& core, int64_t page, Bytes size);

  // Tells the audit of traffic that did not go through read or write. `share` is of each page's part in the region.
  void note(Range rows, Range columns, double share = 1);
  void note_all_shards() {
    for (const Shard& shard : shards().all()) note(shard.rows, shard.columns);
  }
  // Bytes moved, by page. Empty unless audited.
  [[nodiscard]] const std::vector<double>& traffic() const { return traffic_; }

 private:
  void transfer(DataMover& core, int64_t page, Bytes size, int64_t column, bool writing) {
    if (!traffic_.empty()) traffic_.at(page) += static_cast<double>(size.count);
    core.spend(address_cost_);
    if (shards_) {
      transfer_sharded(core, page, size, column, writing);
      return;
    }
    const sim::NocAddress address = banks_[static_cast<uint64_t>(page) % banks_.size()];
    writing ? core.noc_async_write(address, size) : core.noc_async_read(address, size);
  }
  sim::NocAddress address_of(DataMover& core, int64_t page);
  void transfer_sharded(DataMover& core, int64_t page, Bytes size, int64_t column, bool writing);

  const TensorSpec& spec_;
  Bytes page_size_;
  Cycles address_cost_;
  std::optional<ShardGrid> shards_;
  std::vector<sim::NocAddress> banks_;  // Or, if sharded, each shard's memory.
  std::vector<double> traffic_;
};

}  // namespace tensim::kernels
