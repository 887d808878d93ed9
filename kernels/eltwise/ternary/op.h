// Arithmetic on three operands, which broadcast to the output's shape.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

BOOST_DEFINE_FIXED_ENUM_CLASS(TernaryFunction, uint8_t, Addcmul, Addcdiv, Lerp, Mac, SnakeBeta)

// Others stands for whichever of the second and the third operand are not scalars.
struct Ternary {
  TENSIM_OP_WITH_OPERANDS(Input, Others);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes};

  TernaryFunction function = TernaryFunction::Mac;
  std::optional<double> second;
  std::optional<double> third;
  double value = 1;  // The factor of Addcmul and Addcdiv.
  int cores = 0;     // That it may use. 0: all.
  static constexpr std::tuple kValuesOnly{&Ternary::second, &Ternary::third, &Ternary::value};

  bool operator==(const Ternary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Ternary, (), (function, second, third, value, cores))

// As TTNN names the function: "snake_beta".
std::string to_string(TernaryFunction function);

}  // namespace tensim::kernels
