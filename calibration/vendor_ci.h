// What the tests of the vendor's CI run, by the `case` of their rows, and short ways to write their tensors.
#pragma once

#include <map>
#include <variant>

#include "kernels/core/op.h"

namespace tensim::calibration::vendor_ci {

// A launch stands for a TTNN function that has no Call.
using Test = std::variant<kernels::Call, kernels::DeviceOp>;
using Tests = std::map<std::string, Test>;

// The decode tests on a Galaxy move the dispatcher to a column, which leaves this grid.
inline constexpr GridSize kGalaxyGrid{7, 10};

// Convolutions are in conv_tables.cpp.
Tests large_op_tests();
Tests deepseek_tests();
Tests llama_tests();

inline kernels::TensorSpec tiles(kernels::Shape shape, kernels::DataType dtype = kernels::DataType::BFloat16) {
  return {std::move(shape), dtype};
}

inline kernels::TensorSpec rows(kernels::Shape shape, kernels::DataType dtype = kernels::DataType::BFloat16) {
  return {std::move(shape), dtype, kernels::Layout::RowMajor};
}

// In equal shards on the first cores of the grid. Blocks take all of it.
kernels::TensorSpec by_height(kernels::TensorSpec tensor, int cores, GridSize grid = kGalaxyGrid);
kernels::TensorSpec by_width(kernels::TensorSpec tensor, int cores, GridSize grid = kGalaxyGrid);
kernels::TensorSpec by_block(kernels::TensorSpec tensor, GridSize grid);

}  // namespace tensim::calibration::vendor_ci
