#include "exp_program.h"

using namespace tensim;
using namespace tensim::sim;

namespace {

NocAddress address_of(const Board& board, int tile) {
  return NocAddress::in_dram(tile % static_cast<int>(board.dram.banks.size()));
}

Kernel read_tiles(DataMover& core, const Board& board, int first, CircularBuffer& in) {
  for (int tile = first; tile < first + kTilesPerCore; ++tile) {
    co_await core.cb_reserve_back(in, 1);
    core.noc_async_read(address_of(board, tile), kTileSize);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(in, 1);
  }
}

Kernel exp_tiles(ComputeEngine& core, const Board& board, CircularBuffer& in, CircularBuffer& out) {
  for (int tile = 0; tile < kTilesPerCore; ++tile) {
    co_await core.cb_wait_front(in, 1);
    co_await core.cb_reserve_back(out, 1);
    core.tile_regs_acquire();
    core.copy_tiles(in, 1);
    core.sfpu_tiles(board.sfpu.at("exp"), 1);
    core.pack_tiles(out, 1);
    core.cb_pop_front(in, 1);
    core.cb_push_back(out, 1);
  }
}

Kernel write_tiles(DataMover& core, const Board& board, int first, CircularBuffer& out) {
  for (int tile = first; tile < first + kTilesPerCore; ++tile) {
    co_await core.cb_wait_front(out, 1);
    core.noc_async_write(address_of(board, tile), kTileSize);
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(out, 1);
  }
}

}  // namespace

void build_exp_program(Chip& program) {
  const Board& board = program.board();
  for (int index = 0; index < kCores.cores(); ++index) {
    const LogicalCore core{index % kCores.x, index / kCores.x};
    CircularBuffer& in = program.circular_buffer(core, "in", 2, kTileSize);
    CircularBuffer& out = program.circular_buffer(core, "out", 2, kTileSize);
    DataMover& reader = program.data_mover(core, Risc::Ncrisc, NocId::Noc0);
    ComputeEngine& compute = program.compute_engine(core, {});
    DataMover& writer = program.data_mover(core, Risc::Brisc, NocId::Noc1);
    reader.thread().start(read_tiles(reader, board, index * kTilesPerCore, in));
    compute.thread().start(exp_tiles(compute, board, in, out));
    writer.thread().start(write_tiles(writer, board, index * kTilesPerCore, out));
  }
}
