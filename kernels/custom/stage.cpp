// Sets a user's buffers, semaphores and threads up on the cores.
#include "kernels/custom/player.h"

namespace tensim::kernels {

Stage::Stage(const Custom& op, Program& program) : op(op), program(program) {
  constexpr int64_t kLargest = 1 << 24;
  if (op.tensors.size() != program.op().inputs.size() + program.op().outputs.size())
    throw Error("{} names {} tensors, and has others", op.name, op.tensors.size());
  for (const std::vector<KernelBuffer>* list : {&op.buffers, &op.bystanders}) {
    for (const auto& [name, pages, page_size] : *list) {
      if (std::min<int64_t>(pages, page_size) < 1 || std::max<int64_t>(pages, page_size) > kLargest)
        throw Error("buffer '{}' has {} pages of {} B. Each must be from 1 to {}", name, pages, page_size, kLargest);
    }
  }
  if (op.semaphores.size() > 4096) throw Error("{} has more than 4,096 semaphores", op.name);
  for (const std::string& name : op.semaphores) semaphores.push_back(&program.semaphore(name));
  for (const KernelThread& thread : op.threads) {
    if (!buffers_.try_emplace(thread.core).second) continue;
    sim::L1Map& l1 = program.l1(thread.core);
    for (const auto& [name, pages, page_size] : op.bystanders) l1.add_tensor(name, Bytes(page_size) * pages);
    for (const auto& [name, pages, page_size] : op.buffers)
      buffers_[thread.core].push_back({&program.buffer(thread.core, name, pages, Bytes(page_size))});
    check_l1(thread.core);
  }
  program.set_hang_report([this] { return explain_hang(*this); });
}

void Stage::check_l1(LogicalCore core) {
  const sim::L1Map& l1 = program.l1(core);
  if (!l1.overflows()) return;
  const auto name_of = [&](const std::string& own) {
    const size_t inputs = program.op().inputs.size();
    for (size_t index = 0; index < op.tensors.size(); ++index) {
      if (own == (index < inputs ? fmt::format("input {}", index) : fmt::format("output {}", index - inputs)))
        return op.tensors[index];
    }
    return own;
  };
  std::string clashes;
  for (const sim::L1Occupant& buffer : l1.occupants()) {
    for (const sim::L1Occupant& tensor : l1.occupants()) {
      const Bytes overlap = std::min(buffer.address + buffer.size, tensor.address + tensor.size) -
                            std::max(buffer.address, tensor.address);
      if (buffer.is_tensor || !tensor.is_tensor || overlap <= Bytes()) continue;
      clashes +=
          fmt::format("\n  buffer '{}' ({:#x} to {:#x}) overlaps tensor '{}' ({:#x} to {:#x}) by {}", buffer.name,
                      buffer.address.count, (buffer.address + buffer.size).count, name_of(tensor.name),
                      tensor.address.count, (tensor.address + tensor.size).count, to_string(overlap));
    }
  }
  if (clashes.empty()) throw Error("core ({},{}) of {} {}", core.x, core.y, op.name, l1.describe());
  throw Error(
      "on core ({},{}), the circular buffers of {} run into a live L1 tensor:{}\nMake them smaller, or keep the tensor "
      "in DRAM.",
      core.x, core.y, op.name, clashes);
}

void Stage::start(const KernelThread& thread, const std::function<Kernel(Player&)>& body) {
  Player& player = players.emplace_back(*this, thread);
  const auto begin = [&body]<typename Processor>(Processor& processor, Player& own) {
    if constexpr (std::same_as<Processor, DataMover>) {
      own.mover = &processor;
    } else {
      own.engine = &processor;
    }
    return body(own);
  };
  switch (thread.role) {
    case ThreadRole::Reader: program.reader(thread.core, begin, player); break;
    case ThreadRole::Writer: program.writer(thread.core, begin, player); break;
    case ThreadRole::Compute: program.compute(thread.core, begin, player); break;
  }
}

CheckedBuffer& Stage::buffer(LogicalCore core, int index) {
  const auto found = buffers_.find(core);
  if (found == buffers_.end()) throw Error("core ({},{}) has no kernel, and so no buffers", core.x, core.y);
  if (index < 0 || index >= std::ssize(found->second)) throw Error("{} has no buffer {}", op.name, index);
  return found->second[index];
}

TensorPages& Stage::tensor(int index) {
  const size_t inputs = program.op().inputs.size();
  return std::cmp_less(index, inputs) ? program.input(index) : program.output(index - inputs);
}

}  // namespace tensim::kernels
