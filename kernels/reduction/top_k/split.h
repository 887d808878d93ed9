// When TopK shares each row of tiles between cores, and between how many.
#pragma once

#include "kernels/core/tensor_spec.h"
#include "sim/board/board.h"

namespace tensim::kernels {

inline constexpr int64_t kMostSplitResults = 64;

bool is_split_at_any_height(int64_t width);
// 1 if the rows are not split.
int64_t cores_per_row(const TensorSpec& input, DataType indices, int64_t k, const sim::Board& board);
// The widest rectangle of so many cores. TTNN keeps a column and two rows of the grid out of it.
std::optional<GridSize> rectangle_for(int64_t cores, GridSize grid);

// Block formats are sorted as bfloat16.
inline DataType sorted_type(DataType dtype) { return is_block_float(dtype) ? DataType::BFloat16 : dtype; }

}  // namespace tensim::kernels
