#include "kernels/matmul/subblock.h"

#include <array>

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

}  // namespace tensim::kernels
