// The largest or the average of each window.
#pragma once

#include "kernels/conv/slicing.h"
#include "kernels/conv/window.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// The image is a Halo's output.
struct DevicePool2d {
  TENSIM_OP_WITH_OPERANDS(Image);
  static constexpr Traits kTraits{.role = Role::DeviceOp};

  Window window;
  bool average = false;
  bool count_include_pad = true;
  bool with_indices = false;  // Also finds where each maximum lies. That second output is left out.
  bool tables_in_dram = false;
  bool operator==(const DevicePool2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(DevicePool2d, (), (window, average, count_include_pad, with_indices, tables_in_dram))

// The arguments that decide what a pool launches, with their defaults.
struct PoolOptions {
  std::optional<MemoryLayout> scheme;
  std::optional<Slicing> slicing;
  bool frees_input = false;
  bool moves_halo = true;
  bool tables_in_dram = false;
  bool operator==(const PoolOptions&) const = default;
};
BOOST_DESCRIBE_STRUCT(PoolOptions, (), (scheme, slicing, frees_input, moves_halo, tables_in_dram))

// A maximum may have a second output: where each lies among its image's pixels.
struct Pool2d {
  TENSIM_OP_WITH_OPERANDS(Image);
  using Launched = DevicePool2d;
  static constexpr Traits kTraits{
      .role = Role::Call, .integers = Integers::None, .placement = Placement::Own, .reads_block_format = true};

  Window window;
  bool average = false;
  bool count_include_pad = true;
  Shape overhang = {0, 0};             // What ceil_mode adds to an average pool's padding. It never counts.
  std::optional<PoolOptions> options;  // A script's. A compiled call takes the sharding of its output.
  std::optional<int64_t> divisor;      // Of an average, in place of the number of taps.

  bool operator==(const Pool2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(Pool2d, (), (window, average, count_include_pad, overhang, options, divisor))

}  // namespace tensim::kernels
