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
  static constexpr std::tuple kValuesOnly{&Unary::keeps_bits};

  bool operator==(const Unary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Unary, (), (chain, keeps_bits))

}  // namespace tensim::kernels
