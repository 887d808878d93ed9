#include "runtime/simulate/positions.h"

#include "base/error.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/ops.h"
#include "runtime/simulate/launches.h"

namespace tensim::runtime {
namespace {

// Unset for a call that has no position.
std::optional<kernels::Call> call_at(const kernels::Call& call, int64_t position, int64_t chunk) {
  using kernels::Sdpa;
  using kernels::SdpaDecode;
  std::optional<kernels::Call> moved;
  if (call.is<SdpaDecode>() && call.has(SdpaDecode::Positions) && !call.has(SdpaDecode::Mask)) {
    const int64_t pages = call.has(SdpaDecode::PageTable) ? call.input(SdpaDecode::PageTable).dim(-1) : 1;
    moved.emplace(call).as<SdpaDecode>()->position =
        std::min(position, pages * call.input(SdpaDecode::Key).dim(-2) - 1);
  } else if (call.is<Sdpa>() && call.has(Sdpa::PageTable)) {
    moved.emplace(call).as<Sdpa>()->chunk_start = position + chunk * call.input(Sdpa::Query).dim(-2);
  }
  return moved;
}

}  // namespace

compiler::Executable positioned(const compiler::Executable& executable, const sim::Board& board) {
  constexpr int64_t kMostSteps = 2'000'000;
  if (executable.chunks * std::ssize(executable.steps) > kMostSteps) {
    throw Error("{} runs {} calls in each of {} chunks, and the limit is {} in all. Shorten the prompt",
                executable.name, executable.steps.size(), executable.chunks, kMostSteps);
  }
  compiler::Executable all = executable;
  all.position.reset();
  all.chunks = 1;
  if (executable.chunks > 1) {
    compiler::Executable chunks = in_sequence(std::vector(executable.chunks, &executable));
    all.steps = std::move(chunks.steps);
    all.arguments = std::move(chunks.arguments);
    all.decisions.l1 = std::move(chunks.decisions.l1);
  }
  std::unordered_map<kernels::Call, kernels::Launches, kernels::OpHash> known;
  for (size_t index = 0; index < all.steps.size(); ++index) {
    compiler::Step& step = all.steps[index];
    const auto chunk = static_cast<int64_t>(index / executable.steps.size());
    const std::optional<kernels::Call> call = call_at(step.call, executable.position.value_or(0), chunk);
    if (!call) continue;
    const auto [entry, is_new] = known.try_emplace(*call);
    if (is_new) entry->second = kernels::launches_of(*call, board);
    step.device_ops = entry->second.ops;
    step.approximation = entry->second.approximation;
  }
  return all;
}

}  // namespace tensim::runtime
