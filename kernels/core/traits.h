// What an op says of itself, so that passes and reports need not know it by name.
#pragma once

#include <cstdint>

namespace tensim::kernels {

// A Call is what a script or a compiler asks for, and a DeviceOp what that launches. Most ops are both.
enum class Role : uint8_t { Unstated, Call, DeviceOp, Both };

// Which integers a call takes as its first operand. With Some, the op has `integer_refusal`.
enum class Integers : uint8_t { Unstated, None, Some, All };

// Where the optimizer may put a call's tensors.
enum class Placement : uint8_t {
  Unstated,
  Fixed,        // They stay where they are.
  Interleaved,  // In DRAM or in L1.
  Own,          // The op has `choices` and `placement_refusal`.
};

// What TTNN takes for a call without a compute config.
enum class UsualFidelity : uint8_t {
  Ignored,  // The kernels multiply nothing at a chosen fidelity.
  HiFi2,
  HiFi4,
  HighestSafe,  // HiFi4, unless the chip gets that wrong with a 32-bit Dst.
  ByFormats,    // Of the first two operands.
};

// What a device op is sure to take, which spares the optimizer simulations.
enum class LeastTime : uint8_t {
  Unknown,
  AllBytes,  // It moves every byte of its tensors.
  Own,       // The op has `least_ns`.
};

inline constexpr int kMostOperandNames = 16;

struct Traits {
  // Every op states its role, and a call the two after it.
  Role role = Role::Unstated;
  Integers integers = Integers::Unstated;
  Placement placement = Placement::Unstated;

  UsualFidelity fidelity = UsualFidelity::Ignored;
  LeastTime least_time = LeastTime::Unknown;
  int first_in_dram = kMostOperandNames;  // TTNN reads this operand, and those after it, only in DRAM.

  bool has_program_config = false;  // The op has `config_of` and `apply_settings`.
  bool collective = false;          // The op has a ChipGroup called `group`, and `exchange` in place of `compute`.
  bool overlaps_compute = false;    // A collective whose time is not only that of its communication.
  bool in_place = false;            // Its output is the memory of its first input.

  bool has_weights = false;          // Its second operand is a layer's weights, which name the op in reports.
  bool is_product = false;           // By those weights. It takes them in any format, and writes the one asked for.
  bool accumulates_in_l1 = false;    // TTNN's default for packer_l1_acc.
  bool computes_in_float32 = false;  // Whatever the format of its tensors.
  bool keeps_block_format = false;   // Its results may have the block format of its first operand.
  bool reads_block_format = false;   // Though its results do not keep it.
  bool only_rearranges = false;      // Its one operand's elements, which TTNN moves as words.

  [[nodiscard]] constexpr bool is_call() const { return role == Role::Call || role == Role::Both; }
  [[nodiscard]] constexpr bool is_device_op() const { return role == Role::DeviceOp || role == Role::Both; }
};

}  // namespace tensim::kernels
