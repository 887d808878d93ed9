// Each chip's part travels both ways along the line, and is stored on every chip that it passes.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/collectives/relay.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {

void build(const AllGather& params, Workload& workload) {
  const ChipGroup& group = params.group;
  workload.open(group);
  const TensorSpec& whole = workload.op().outputs[0];
  const Parts parts(workload.op().inputs[0], whole, params.dim, group.chips());
  const double bytes = bytes_on_a_link(group, whole);
  const int usual = bytes <= 4096 ? 1 : bytes <= 256 * 1024 ? 2 : 4;
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  for (const Worker& worker : make_workers(workload, group, params.workers > 0 ? params.workers : usual)) {
    Program& program = *worker.program;
    const Relay::Cargo cargo{&program.input(), &program.output(),
                             worker.next != nullptr ? &worker.next->output() : nullptr, parts};
    program.make<Relay>(worker, std::vector{cargo}, started, landed).start(/*keeps_own=*/true);
  }
}

}  // namespace tensim::kernels
