// How the operands of an elementwise op reach a core, and how they broadcast to the output's shape.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

// The part of a tile that an operand has, and which must be copied across the rest.
enum class Spread : uint8_t { None, Row, Column, Element };

Spread spread_of(const TensorSpec& input, const TensorSpec& output);

struct Operand {
  Operand(TensorPages& tensor, const TensorSpec& output);
  // One that does not broadcast.
  Operand(TensorPages& tensor, CircularBuffer& buffer) : tensor(&tensor), page_of(same_page), buffer(&buffer) {}

  TensorPages* tensor;
  PageOf page_of;  // From a page of the output.
  Spread spread = Spread::None;
  // An operand that is one column or one element is read once for this many output tiles.
  int64_t serves = 1;
  // The reader spreads it with its own stores, or by copies through the NoC that double each time.
  Cycles fill;
  bool doubles_row = false;

  CircularBuffer* buffer = nullptr;
  bool in_own_shard = false;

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

struct OperandReads {
  std::vector<Operand> operands;
  Range tiles;
  bool one_by_one = false;  // Otherwise a tile of each operand is in flight, under one barrier.
  Cycles setup;
  Cycles step;
};
Kernel read_operands(DataMover& core, const sim::Board& board, OperandReads reads);

// For a RISC to spread a row, a column or an element across a tile.
Cycles spread_cost(const sim::Board& board, Spread spread, DataType dtype);

bool has_full_shards(const TensorPages& tensor);

// These ops put their kernels on the first `cores` of the grid, or with 0 on all, whether or not each has work.
void launch_on_workers(Program& program, int cores);
std::vector<Share> split_between_workers(int64_t units, GridSize grid, int cores, CoreOrder order);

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
