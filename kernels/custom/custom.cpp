// Replays the calls that a user's threads made.
#include "kernels/custom/custom.h"

#include "kernels/custom/player.h"
#include "kernels/custom/steps.h"

namespace tensim::kernels {
namespace {

Kernel replay(Player& player, const KernelThread& thread, int64_t& steps_left) {
  const std::vector<KernelStep> steps = unpack_steps(thread.steps, steps_left);
  steps_left -= std::ssize(steps);
  for (const auto [index, page] : steps) {
    const KernelCall& call = player.stage().op.calls.at(index);
    if (Player::blocks(call.kind)) {
      co_await player.wait(call);
    } else {
      player.act(call, page);
    }
  }
}

}  // namespace

void check_call(const KernelCall& call) {
  constexpr int kLargest = 1 << 20;
  if (std::min({call.count, call.width, call.depth}) < 1 || int64_t{call.count} * call.width > kLargest ||
      call.depth > kLargest || call.bytes < 0)
    throw Error("{}: a call's pages and tiles must be from 1 to {}", call.place, fmt::group_digits(kLargest));
}

void build(const Custom& params, Program& program) {
  std::ranges::for_each(params.calls, check_call);
  auto& stage = program.make<Stage>(params, program);
  int64_t& steps_left = program.keep(kMostKernelSteps);
  for (const KernelThread& thread : params.threads)
    stage.start(thread, [&](Player& player) { return replay(player, thread, steps_left); });
}

Description describe(const Custom& params, const OpSpec& /*op*/) { return {"Kernel", params.name}; }

}  // namespace tensim::kernels
