// From TTNN IR to an Executable.
#pragma once

#include "compiler/dialects/mlir.h"
#include "compiler/executable.h"
#include "sim/board.h"

namespace tensim::compiler {

// The function's ops in the order that they run, with the return last. Fails after reporting why there is none.
FailureOr<std::vector<Operation*>> schedule(FuncOp function);

// What a TTNN op computes.
kernels::Computation computation_of(Operation* op);
kernels::HostType host_type(Type element);

// All but the name, the declared types and dram_peak. Fails after reporting each call that TTNN would refuse.
FailureOr<Executable> emit_executable(FuncOp function, const sim::Board& board);

// The most DRAM in use at once. Throws an Error that names the largest tensors, if the board has less.
Bytes fit_in_dram(const Executable& executable, const sim::Board& board);

}  // namespace tensim::compiler
