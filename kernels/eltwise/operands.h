// How the operands of an elementwise op reach a core, and how they broadcast to the output's shape.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

struct Operand {
  Operand(TensorPages& tensor, const TensorSpec& output, const sim::Board& board);

  TensorPages* tensor;
  PageOf page_of;  // From an output tile.
  // An operand that is one column or one element is read once for this many output tiles.
  int64_t serves = 1;
  // The RISC copies a row, a column or an element across the tile.
  Cycles fill;

  CircularBuffer* buffer = nullptr;
  bool in_own_shard = false;
  bool read_alone = false;  // Only after the operands before it have arrived.

  // For work that is numbered otherwise than the output's tiles.
  void follow(const PageOf& output_page) {
    page_of = [output_page, input_page = page_of](int64_t tile) { return input_page(output_page(tile)); };
    serves = 1;
  }

  [[nodiscard]] bool starts_at(int64_t tile, Range tiles) const {
    return serves == 1 || tile == tiles.first || tile % serves == 0;
  }
  [[nodiscard]] bool ends_at(int64_t tile, Range tiles) const {
    return serves == 1 || tile + 1 == tiles.end() || (tile + 1) % serves == 0;
  }
};

// One tile of each operand is in flight at a time, under one barrier.
Kernel read_operands(DataMover& core, std::vector<Operand> operands, Range tiles, Cycles setup, Cycles step,
                     Loop* loop);

// The tiles of each shard, numbered as if each followed the last, with the output page of each.
struct ShardWork {
  LogicalCore core;
  Range tiles;
  PageOf page_of;
};
std::vector<ShardWork> work_by_shard(const TensorPages& tensor);
// Each core takes some rows of tiles, or some columns, of every matrix in the batch.
std::vector<ShardWork> work_by_lines(const TensorSpec& tensor, GridSize grid, bool rows);

// Throws unless each input broadcasts to the output.
void check_broadcast(const Call& call);

}  // namespace tensim::kernels
