// The rows of a device profile, read but not yet simulated.
#pragma once

#include <set>

#include "analysis/compare/compare.h"
#include "runtime/device_profile/op_specs.h"

namespace tensim::analysis {

struct DeviceRun {
  sim::Board board;
  Comparison comparison;
  runtime::RowSpecs specs;  // By ComparedRow::row.
};

// Of the rows that the options select.
DeviceRun read_device_run(const std::filesystem::path& path, const CompareOptions& options);

std::set<int> chips_of(const Comparison& comparison);

// An op's time on one of a file's chips.
Cycles duration_on(int chip, const std::set<int>& chips, const kernels::DeviceOp& op, const sim::RunStats& stats);

}  // namespace tensim::analysis
