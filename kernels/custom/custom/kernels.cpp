// Replays the calls that a user's threads made.

#include <algorithm>

#include "kernels/core/program.h"
#include "kernels/custom/custom/op.h"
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

void build(const Custom& params, Program& program) {
  std::ranges::for_each(params.calls, check_call);
  auto& stage = program.make<Stage>(params, program);
  int64_t& steps_left = program.keep(kMostKernelSteps);
  for (const KernelThread& thread : params.threads)
    stage.start(thread, [&](Player& player) { return replay(player, thread, steps_left); });
}

}  // namespace tensim::kernels
