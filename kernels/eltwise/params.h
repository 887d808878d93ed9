// Parameters of the elementwise ops.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(UnaryFunction, uint8_t,
    Identity, Typecast, Abs, Neg, Sign, Square, Reciprocal, Sqrt, Rsqrt, Cbrt, Power,
    Exp, Exp2, Expm1, Log, Log1p, Sin, Cos, Tan, Asin, Acos, Atan, Tanh, Erf, Erfc,
    Relu, Relu6, LeakyRelu, Elu, Gelu, GeluTanh, Sigmoid, Silu, Mish, Softplus, Hardsigmoid, Hardswish, Clamp,
    Floor, Ceil, Round, IsFinite, LogicalNot, BitwiseNot, CompareScalar, ArithmeticScalar, WhereScalars, Fill)

BOOST_DEFINE_FIXED_ENUM_CLASS(BinaryFunction, uint8_t,
    Add, Subtract, Multiply, Divide, Power, Remainder, Maximum, Minimum, Atan2,
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, LogicalAnd, LogicalOr, LogicalXor,
    BitwiseAnd, BitwiseOr, BitwiseXor, ShiftLeft, ShiftRight, WhereScalar)
// clang-format on

// One function on the SFPU.
struct Activation {
  UnaryFunction function = UnaryFunction::Identity;
  std::vector<double> arguments;  // Such as Clamp's bounds.
  bool approximate = false;       // TTNN's fast_and_approximate_mode.
  bool operator==(const Activation&) const = default;
};
BOOST_DESCRIBE_STRUCT(Activation, (), (function, arguments, approximate))

// Inputs: x. A typecast is the chain {Typecast} with an output of another format.
struct Unary {
  std::vector<Activation> chain;
  bool operator==(const Unary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Unary, (), (chain))

// Inputs: a and, unless `scalar` is set, b. Both broadcast to the output's shape.
struct Binary {
  BinaryFunction function = BinaryFunction::Add;
  std::optional<double> scalar;
  std::vector<Activation> on_a;
  std::vector<Activation> on_b;
  std::vector<Activation> on_output;
  std::optional<bool> on_sfpu;  // Unset: as TTNN chooses.
  bool legacy = false;          // The op that binary_ng replaced, which profiles call Binary.
  bool operator==(const Binary&) const = default;
};
BOOST_DESCRIBE_STRUCT(Binary, (), (function, scalar, on_a, on_b, on_output, on_sfpu, legacy))

// Inputs: condition, then whichever of the two branches are not scalars. All broadcast to the output's shape.
struct Where {
  std::optional<double> if_true;
  std::optional<double> if_false;
  bool operator==(const Where&) const = default;
};
BOOST_DESCRIBE_STRUCT(Where, (), (if_true, if_false))

}  // namespace tensim::kernels
