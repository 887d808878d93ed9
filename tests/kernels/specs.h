// Short ways to write the ops that the tests run.
#pragma once

#include "kernels/conv/conv2d/op.h"
#include "kernels/core/ops.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::kernels::testing {

inline TensorSpec tiles(Shape shape, DataType dtype = DataType::BFloat16) { return {std::move(shape), dtype}; }
inline TensorSpec rows(Shape shape, DataType dtype = DataType::BFloat16) {
  return {std::move(shape), dtype, Layout::RowMajor};
}

inline TensorSpec sharded(TensorSpec tensor, MemoryLayout layout, GridSize cores, int64_t height, int64_t width) {
  tensor.memory = {BufferType::L1, layout, ShardSpec{first_cores(cores.cores(), cores), height, width}};
  return tensor;
}
inline TensorSpec by_height(const TensorSpec& tensor, GridSize cores) {
  return sharded(tensor, MemoryLayout::HeightSharded, cores, tensor.rows() / cores.cores(), tensor.padded_width());
}
inline TensorSpec by_width(const TensorSpec& tensor, GridSize cores) {
  return sharded(tensor, MemoryLayout::WidthSharded, cores, tensor.rows(), tensor.padded_width() / cores.cores());
}
inline TensorSpec by_block(const TensorSpec& tensor, GridSize cores) {
  return sharded(tensor, MemoryLayout::BlockSharded, cores, tensor.rows() / cores.y, tensor.padded_width() / cores.x);
}

inline Call matmul(int64_t m, int64_t k, int64_t n, ComputeConfig compute = {.fidelity = MathFidelity::HiFi2}) {
  return {Matmul{}, {tiles({m, k}), tiles({k, n})}, {tiles({m, n})}, compute};
}

// The same as it is, with no config chosen and nothing launched before it.
inline DeviceOp matmul_launch(int64_t m, int64_t k, int64_t n,
                              ComputeConfig compute = {.fidelity = MathFidelity::HiFi2}) {
  return {matmul(m, k, n, compute), Matmul{}};
}

inline Window square_window(int64_t batch, int64_t side, int64_t kernel, int64_t stride, int64_t pad,
                            int64_t dilation = 1) {
  const WindowAxis axis{side, kernel, stride, dilation, pad, pad};
  return {batch, axis, axis};
}

inline Call conv(const Window& window, int64_t in_channels, int64_t out_channels) {
  return {Conv2d{window},
          {tiles({1, 1, window.input_pixels(), in_channels}),
           tiles(conv_weight_shape(window, in_channels, out_channels)), tiles({1, 1, 1, out_channels})},
          {tiles({1, 1, window.output_pixels(), out_channels})}};
}

inline const sim::Board& board(const std::string& name) {
  static std::map<std::string, sim::Board> boards;
  if (!boards.contains(name)) boards[name] = sim::load_board(name);
  return boards[name];
}

}  // namespace tensim::kernels::testing
