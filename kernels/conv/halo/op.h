// Gives each core every pixel that its windows touch.
#pragma once

#include "kernels/conv/window.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is sharded.
struct Halo {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Window window;
  int64_t output_rows_per_core = 0;  // Of the op that follows. 0: an even share, in whole tiles.
  bool tables_in_dram = false;
  bool operator==(const Halo&) const = default;
};
BOOST_DESCRIBE_STRUCT(Halo, (), (window, output_rows_per_core, tables_in_dram))

}  // namespace tensim::kernels
