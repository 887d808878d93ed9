// Cores that share blocks by multicast. Receivers say when they have room, so the slowest paces them all.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

class MulticastGroup {
 public:
  struct Semaphores {
    Semaphore* ready;
    Semaphore* valid;
  };
  static Semaphores semaphores(Program& program, const std::string& name) {
    return {&program.semaphore(name + " ready"), &program.semaphore(name + " valid")};
  }

  // `members` are the cores that need each block.
  MulticastGroup(const sim::Board& board, Semaphores semaphores, std::vector<LogicalCore> members);

  // With `to_self`, a member's block is not yet where it needs it, and it receives a copy too.
  Kernel send(DataMover& core, Bytes size, bool to_self = false) const;
  Kernel receive(DataMover& core, LogicalCore sender) const;

  [[nodiscard]] const std::vector<LogicalCore>& members() const { return members_; }
  [[nodiscard]] bool has(LogicalCore core) const { return std::ranges::find(members_, core) != members_.end(); }

 private:
  const sim::Board* board_;
  Semaphores semaphores_;
  std::vector<LogicalCore> members_;
  CoreRange box_;
};

}  // namespace tensim::kernels
