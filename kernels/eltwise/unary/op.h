// A chain of SFPU functions on each element.
#pragma once

#include "kernels/core/activation.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// A typecast is the chain {Typecast} with an output of another format.
struct Unary {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Own,
                                  .least_time = LeastTime::AllBytes,
                                  .keeps_block_format = true};

  std::vector<Activation> chain;
  bool keeps_bits = false;  // Of a typecast.
  bool legacy = false;      // The older factories, which stay in any shards and launch only on cores with work.
  int cores = 0;            // That it may use. 0: all.
  static constexpr std::tuple kValuesOnly{&Unary::keeps_bits};

  [[nodiscard]] bool is_only(UnaryFunction function) const {
    return chain.size() == 1 && chain[0].function == function;
  }
  // These three are device ops of their own.
  [[nodiscard]] bool is_typecast() const { return is_only(UnaryFunction::Typecast); }
  [[nodiscard]] bool is_dropout() const { return is_only(UnaryFunction::Dropout); }
  [[nodiscard]] bool is_integer_power() const { return is_only(UnaryFunction::PowerInteger); }
  bool operator==(const Unary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Unary, (), (chain, keeps_bits, legacy, cores))

// With a number as its second operand.
inline bool is_bitwise(UnaryFunction function) {
  return function >= UnaryFunction::BitwiseAnd && function <= UnaryFunction::ShiftRight;
}

}  // namespace tensim::kernels
