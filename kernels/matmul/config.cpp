#include "kernels/matmul/config.h"

#include <array>

namespace tensim::kernels {

std::string variant_name(MatmulVariant variant) {
  static constexpr std::array kNames = {"no_reuse", "batched", "2d", "1d_in0", "1d_in1", "dram_sharded", "minimal"};
  return kNames.at(static_cast<size_t>(variant));
}

}  // namespace tensim::kernels
