// The calls of a reader or a writer.
#include "state.h"

namespace tensim::kernel {
namespace {

using kernels::CallKind;
using kernels::KernelCall;

// A transfer copies bytes, so a tile in another format would be garbage.
void check_formats(Execution& own, const KernelCall& call, const Program::State::Stored& tensor) {
  const kernels::DataType format = own.state.buffer_formats[call.buffer];
  if (format == tensor.spec.dtype) return;
  own.player.fail(
      call, fmt::format("moves tiles between tensor '{}' of {} and buffer '{}' of {}", tensor.name,
                        to_string(tensor.spec.dtype), own.state.custom().buffers[call.buffer].name, to_string(format)));
}

}  // namespace

void DataMover::noc_async_read_tile(int page, Tensor from, CircularBuffer to, int slot, Place place) {
  const Program::State::Stored& tensor = execution_->state.tensors.at(from.index);
  const KernelCall call =
      Execution::call_at(place, {.kind = CallKind::Read, .buffer = to.index, .other = tensor.operand});
  if (!execution_->act(call, page)) return;
  check_formats(*execution_, call, tensor);
  execution_->reserved(call, core(), to.index, slot) = tensor.tiles[page];
}

void DataMover::noc_async_write_tile(int page, Tensor to, CircularBuffer from, int slot, Place place) {
  Program::State::Stored& tensor = execution_->state.tensors.at(to.index);
  const KernelCall call =
      Execution::call_at(place, {.kind = CallKind::Write, .buffer = from.index, .other = tensor.operand});
  if (!execution_->act(call, page)) return;
  check_formats(*execution_, call, tensor);
  if (!tensor.is_output)
    execution_->player.fail(call, fmt::format("writes tensor '{}', which is an input", tensor.name));
  tensor.tiles[page] = execution_->front(call, from.index, slot);
}

void DataMover::noc_async_write_multicast(CircularBuffer buffer, int pages, CoreRange receivers, Place place) {
  const KernelCall call =
      Execution::call_at(place, {.kind = CallKind::Send, .buffer = buffer.index, .count = pages, .cores = receivers});
  if (!execution_->act(call)) return;
  const bool has_front = execution_->player.stage().buffer(core(), buffer.index).consumer.owner == &execution_->player;
  for (int slot = 0; slot < pages; ++slot) {
    const Tile tile = has_front ? execution_->front(call, buffer.index, slot)
                                : execution_->reserved(call, core(), buffer.index, slot);
    for (int y = receivers.first.y; y <= receivers.last.y; ++y) {
      for (int x = receivers.first.x; x <= receivers.last.x; ++x) {
        if (LogicalCore{x, y} != core()) execution_->reserved(call, {x, y}, buffer.index, slot) = tile;
      }
    }
  }
}

Kernel DataMover::noc_async_read_barrier(Place place) {
  return execution_->wait(Execution::call_at(place, {CallKind::ReadBarrier}));
}
Kernel DataMover::noc_async_write_barrier(Place place) {
  return execution_->wait(Execution::call_at(place, {CallKind::WriteBarrier}));
}
Kernel DataMover::noc_async_writes_flushed(Place place) {
  return execution_->wait(Execution::call_at(place, {CallKind::WritesFlushed}));
}

void DataMover::noc_semaphore_inc(Semaphore semaphore, LogicalCore on, Place place) {
  noc_semaphore_inc_multicast(semaphore, {on, on}, place);
}

void DataMover::noc_semaphore_inc_multicast(Semaphore semaphore, CoreRange receivers, Place place) {
  execution_->act(Execution::call_at(place, {.kind = CallKind::Signal, .other = semaphore.index, .cores = receivers}));
}

Kernel DataMover::noc_semaphore_wait(Semaphore semaphore, int value, Place place) {
  return execution_->wait(
      Execution::call_at(place, {.kind = CallKind::Await, .other = semaphore.index, .count = value}));
}

}  // namespace tensim::kernel
