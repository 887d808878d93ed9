// A function of two operands, which broadcast to the output's shape.
#pragma once

#include "kernels/core/activation.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

struct Binary {
  TENSIM_OP_WITH_OPERANDS(Lhs, Rhs);
  static constexpr Traits kTraits{
      .role = Role::Both, .integers = Integers::Some, .placement = Placement::Own, .least_time = LeastTime::AllBytes};

  BinaryFunction function = BinaryFunction::Add;
  std::optional<double> scalar;  // In place of Rhs.
  std::vector<Activation> on_a;
  std::vector<Activation> on_b;
  std::vector<Activation> on_output;
  std::optional<bool> on_sfpu;  // Unset: as TTNN chooses.
  bool legacy = false;          // The op that binary_ng replaced, which profiles call Binary.
  bool logical_shift = false;   // ShiftRight brings in zeros, not the sign.
  // Whether compute, and not the reader, copies a row, a column or an element across its tile. Unset: as TTNN chooses.
  std::optional<bool> spreads_in_compute;
  bool copies_rows_by_words = false;  // As older readers do with a row of 32-bit values.
  bool early = false;     // The first binary_ng, which stays only in full shards and takes a tile at a time.
  int cores = 0;          // That it may use. 0: all.
  bool reversed = false;  // Rhs, or the scalar, is the function's first operand.
  bool is_bcast = false;  // A legacy launch by ttnn.bcast, which has a name of its own and takes every core.
  // IsClose: the relative and the absolute tolerance, and whether NaNs are equal. The quantizing ones: a zero point.
  std::vector<double> arguments;
  static constexpr std::tuple kValuesOnly{&Binary::scalar, &Binary::logical_shift, &Binary::reversed,
                                          &Binary::arguments};

  bool operator==(const Binary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Binary, (),
                      (function, scalar, on_a, on_b, on_output, on_sfpu, legacy, logical_shift, spreads_in_compute,
                       copies_rows_by_words, early, cores, reversed, is_bcast, arguments))

}  // namespace tensim::kernels
