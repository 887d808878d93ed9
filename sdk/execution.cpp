// Records a thread's calls, and finds the tiles that they name.
#include <fmt/format.h>

#include "kernels/custom/custom/op.h"
#include "kernels/values/formats.h"
#include "state.h"

namespace tensim::kernel {

using kernels::CallKind;
using kernels::KernelCall;

KernelCall Execution::call_at(const Place& place, KernelCall call) {
  const std::string_view file = place.file_name();
  call.place = fmt::format("{}:{}", file.substr(file.rfind('/') + 1), place.line());
  check_call(call);
  return call;
}

void Execution::record(const KernelCall& call, int page) {
  if (++state.steps > kernels::kMostKernelSteps)
    player.fail(call, fmt::format("is still running after the program has made {} calls, which is the limit",
                                  fmt::group_digits(kernels::kMostKernelSteps)));
  const auto [entry, is_new] = state.call_numbers.try_emplace(call, state.call_numbers.size());
  if (is_new) state.custom().calls.push_back(call);
  steps.push_back({entry->second, page});
}

Kernel Execution::wait(const KernelCall& call) {
  record(call, 0);
  return player.wait(call);
}

bool Execution::act(const KernelCall& call, int page) {
  record(call, page);
  player.act(call, page);
  return !player.stage().probing;
}

Tile& Execution::page_of(LogicalCore core, int buffer, int64_t number) {
  std::vector<Tile>& ring = state.pages[{core, buffer}];
  ring.resize(state.custom().buffers[buffer].pages);
  return ring[number % ring.size()];
}

Tile& Execution::reserved(const KernelCall& call, LogicalCore core, int buffer, int64_t slot) {
  const kernels::CheckedBuffer& checked = player.stage().buffer(core, buffer);
  const bool is_own = core == player.core();
  const int64_t granted = is_own && checked.producer.owner != &player ? 0 : checked.producer.granted;
  if (slot < 0 || slot >= granted) {
    player.fail(call, fmt::format("writes slot {} of buffer '{}' on core ({},{}), where {} pages are reserved{}", slot,
                                  state.custom().buffers[buffer].name, core.x, core.y, granted,
                                  is_own ? "" : ". Wait for a semaphore that says it has room"));
  }
  return page_of(core, buffer, checked.buffer->pushed() + slot);
}

const Tile& Execution::front(const KernelCall& call, int buffer, int64_t slot) {
  const kernels::CheckedBuffer& checked = player.stage().buffer(player.core(), buffer);
  const int64_t granted = checked.consumer.owner == &player ? checked.consumer.granted : 0;
  if (slot < 0 || slot >= granted)
    player.fail(call, fmt::format("reads slot {} of buffer '{}', and has waited for {} pages", slot,
                                  state.custom().buffers[buffer].name, granted));
  return page_of(player.core(), buffer, checked.buffer->popped() + slot);
}

Tile& Execution::dst(const KernelCall& call, int index) {
  if (registers.empty()) player.fail(call, "uses Dst before tile_regs_acquire");
  if (index < 0 || index >= std::ssize(registers))
    player.fail(call, fmt::format("uses tile {} of Dst, which holds {}", index, registers.size()));
  return registers[index];
}

Tile rounded(const Tile& tile, kernels::DataType format) {
  kernels::Values values({kSide, kSide}, kernels::DataType::Float32);
  std::ranges::copy(tile, values.words());
  values = convert(std::move(values), format, kernels::Rounding::Packer);
  Tile result;
  std::copy_n(values.words(), result.size(), result.begin());
  return result;
}

LogicalCore Thread::core() const { return execution_->player.core(); }

Kernel Thread::cb_reserve_back(CircularBuffer buffer, int pages, Place place) {
  return execution_->wait(
      Execution::call_at(place, {.kind = CallKind::ReserveBack, .buffer = buffer.index, .count = pages}));
}

void Thread::cb_push_back(CircularBuffer buffer, int pages, Place place) {
  execution_->act(Execution::call_at(place, {.kind = CallKind::PushBack, .buffer = buffer.index, .count = pages}));
}

Kernel Thread::cb_wait_front(CircularBuffer buffer, int pages, Place place) {
  return execution_->wait(
      Execution::call_at(place, {.kind = CallKind::WaitFront, .buffer = buffer.index, .count = pages}));
}

void Thread::cb_pop_front(CircularBuffer buffer, int pages, Place place) {
  execution_->act(Execution::call_at(place, {.kind = CallKind::PopFront, .buffer = buffer.index, .count = pages}));
}

}  // namespace tensim::kernel
