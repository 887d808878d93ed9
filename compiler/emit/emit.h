// From TTNN IR to an Executable.
#pragma once

#include "compiler/cost_model.h"
#include "compiler/dialects/mlir.h"
#include "sim/board/board.h"

namespace tensim::compiler {

// The function's ops in the order that they run, with the return last. Fails after reporting why there is none.
FailureOr<std::vector<Operation*>> schedule(FuncOp function);

// What a TTNN op computes.
kernels::Computation computation_of(Operation* op);
kernels::HostType host_type(Type element);

Source source_of(Operation* op);

// The op behind each of an Executable's steps, and the value behind each of its tensors.
struct EmitTrace {
  std::vector<Operation*> steps;
  std::vector<Value> tensors;
};

// All but what `compile` adds. Unset after reporting each call that TTNN would refuse.
std::optional<Executable> emit_executable(FuncOp function, CostModel& costs, EmitTrace* trace = nullptr);
// The same for a plan that is only timed: without names, sources, instructions or what is evaluated once.
std::optional<Executable> emit_steps(FuncOp function, CostModel& costs, EmitTrace* trace = nullptr);

// Sets `dram_peak`, the most DRAM in use at once, and its parts.
void measure_dram(Executable& executable);

}  // namespace tensim::compiler
