#include "kernels/matmul/subblock.h"

#include <array>

#include "kernels/core/program.h"

namespace tensim::kernels {

Subblock choose_subblock(int64_t block_h, int64_t block_w, int64_t dst_tiles, bool sharded_output) {
  static constexpr auto kPreferred = std::to_array<Subblock>({{4, 2},
                                                              {2, 4},
                                                              {8, 1},
                                                              {1, 8},
                                                              {7, 1},
                                                              {1, 7},
                                                              {3, 2},
                                                              {2, 3},
                                                              {6, 1},
                                                              {1, 6},
                                                              {5, 1},
                                                              {1, 5},
                                                              {2, 2},
                                                              {4, 1},
                                                              {1, 4},
                                                              {3, 1},
                                                              {1, 3},
                                                              {2, 1},
                                                              {1, 2}});
  for (const auto [height, width] : kPreferred) {
    if (height * width > dst_tiles || block_h % height != 0 || block_w % width != 0) continue;
    if (!sharded_output || height == 1 || width == block_w) return {height, width};
  }
  return {};
}

Cycles least_product_cycles(const OpTensors& op, Subblock subblock, const sim::Board& board) {
  const Bytes in0 = tile_size(op.inputs[0].dtype);
  const Bytes in1 = tile_size(op.inputs[1].dtype);
  const int64_t streamed = std::max(subblock.height, subblock.width);
  const Bytes unpacked = subblock.width >= subblock.height ? in0 + in1 * streamed : in1 + in0 * streamed;
  const Cycles unpack = std::max(unpacked / board.compute.matmul_unpack_rate, board.compute.matmul_issue);
  return std::max(least_product_cycles(op.compute, board), unpack * (1 / static_cast<double>(streamed)));
}

Cycles least_product_cycles(const ComputeConfig& compute, const sim::Board& board) {
  return board.compute.matmul_phase * (static_cast<int>(compute.fidelity) + 1) + board.compute.matmul_overhead;
}

Subblock fastest_subblock(const OpTensors& op, int64_t block_h, int64_t block_w, const sim::Board& board) {
  const int64_t dst_tiles = ComputeEngine::dst_capacity(board, Program::compute_mode(op.compute));
  const bool sharded = op.outputs[0].sharded();
  Subblock best = choose_subblock(block_h, block_w, dst_tiles, sharded);
  const auto rank = [&](Subblock each) {
    return std::pair(least_product_cycles(op, each, board).count, -each.height * each.width);
  };
  for (int64_t height = 1; height <= dst_tiles; ++height) {
    for (int64_t width = 1; height * width <= dst_tiles; ++width) {
      const bool is_legal =
          block_h % height == 0 && block_w % width == 0 && (!sharded || height == 1 || width == block_w);
      if (is_legal && rank({height, width}) < rank(best)) best = {height, width};
    }
  }
  return best;
}

}  // namespace tensim::kernels
