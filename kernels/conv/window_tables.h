// What the readers of halos, convolutions and pools take from memory besides pixels.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

inline constexpr Bytes kZeroRegion{512};  // What one local read can copy zeros from.

// Tables of indices that are kept in DRAM have a page for each row of shards.
inline Kernel read_tables(DataMover& core, const sim::Board& board, int64_t shard_row, int tables) {
  constexpr Bytes kTypicalTable{256};
  const auto bank = static_cast<int>(shard_row % std::ssize(board.dram.banks));
  for (int table = 0; table < tables; ++table) core.noc_async_read(sim::NocAddress::in_dram(bank), kTypicalTable);
  co_await core.noc_async_read_barrier();
}

}  // namespace tensim::kernels
