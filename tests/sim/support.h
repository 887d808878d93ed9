// Small kernels and helpers that the simulator's tests share.
#pragma once

#include <gmock/gmock.h>

#include "base/error.h"
#include "sim/chip.h"

namespace tensim::sim::test {

// Without launch costs, so that a duration is that of the transfers alone.
inline Board bare(const std::string& name = "n150") {
  Board board = load_board(name);
  board.launch = {};
  return board;
}

inline Kernel write_and_wait(DataMover& core, NocAddress to, Bytes size) {
  core.noc_async_write(to, size);
  co_await core.noc_async_write_barrier();
}

inline Kernel read_and_wait(DataMover& core, NocAddress from, Bytes size) {
  core.noc_async_read(from, size);
  co_await core.noc_async_read_barrier();
}

template <typename Function, typename... Arguments>
void start(Chip& chip, LogicalCore core, Risc risc, NocId noc, Function kernel, Arguments&&... arguments) {
  DataMover& mover = chip.data_mover(core, risc, noc);
  mover.thread().start(kernel(mover, std::forward<Arguments>(arguments)...));
}

template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace tensim::sim::test
