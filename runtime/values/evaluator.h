// Computes an Executable's results on the host, in the device's arithmetic.
#pragma once

#include "compiler/executable.h"

namespace tensim::runtime {

// Throws an Error unless there is one array of the right shape for each of the Executable's arguments.
void check_arguments(const compiler::Executable& executable, std::span<const kernels::HostArray> arguments);

// Both name the argument or the op in any Error. `place` is among the arguments.
kernels::MeshValues upload_argument(const compiler::Executable& executable, size_t place,
                                    const kernels::HostArray& array, bool exact);
std::vector<kernels::MeshValues> evaluate(const compiler::Executable& executable,
                                          const compiler::Instruction& instruction,
                                          const std::vector<kernels::MeshValues>& tensors, bool exact);

// The chips' parts of an argument or a result, as one tensor of the declared shape.
kernels::Values whole(const kernels::MeshValues& parts, MeshShape mesh, const compiler::Declared& declared);

// For each instruction, the tensors that nothing needs after it.
std::vector<std::vector<compiler::TensorId>> last_uses(const compiler::Executable& executable);

// Keeps what depends only on parameters from one run to the next, for as long as their contents stay the same.
// Evaluators share those tensors, so a model that is compiled for many shapes holds its weights once.
class Evaluator {
 public:
  // The Executable must outlive this.
  explicit Evaluator(const compiler::Executable& executable) : executable_(&executable) {}

  // `exact` asks for float32 throughout.
  std::vector<kernels::HostArray> run(std::span<const kernels::HostArray> arguments, bool exact = false);

 private:
  const compiler::Executable* executable_;
  std::vector<std::shared_ptr<const kernels::MeshValues>> resident_;
};

}  // namespace tensim::runtime
