// How far the device's arithmetic takes each op, and each result, from float32 on the CPU.
#pragma once

#include "compiler/executable.h"

namespace tensim::runtime {

// Pearson's correlation over the elements that are finite in both. It is 0 if others disagree. Where a tensor is
// constant, it is one less the relative error.
double pcc(const kernels::Values& a, const kernels::Values& b);

struct OpPcc {
  std::string ttnn_op;
  compiler::Source source;
  kernels::Shape shape;
  kernels::DataType dtype = kernels::DataType::Float32;
  double so_far = 1;  // With the errors of the ops before it.
  double alone = 1;   // Against float32 on the same inputs.
  double lost = 0;    // How far `so_far` is below that of the op's worst input.
};

struct PccReport {
  std::vector<double> results;
  std::vector<OpPcc> ops;  // In order, without those that only make views.
};

// Runs the Executable both ways in step.
PccReport measure_pcc(const compiler::Executable& executable, std::span<const kernels::HostArray> arguments);

}  // namespace tensim::runtime
