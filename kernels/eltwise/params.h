// Parameters of the elementwise ops.
#pragma once

#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/for_each.hpp>

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// clang-format off
// A sequence, since BOOST_DEFINE_FIXED_ENUM_CLASS takes at most 52 names.
#define TENSIM_UNARY_FUNCTIONS \
    (Identity)(Typecast)(Abs)(Neg)(Sign)(Signbit)(Square)(Reciprocal)(Sqrt)(Rsqrt)(Cbrt)(Power) \
    (Exp)(Exp2)(Expm1)(Log)(Log2)(Log10)(Log1p)(Sin)(Cos)(Tan)(Asin)(Acos)(Atan) \
    (Sinh)(Cosh)(Tanh)(Asinh)(Acosh)(Atanh)(Erf)(Erfc)(Erfinv) \
    (Relu)(Relu6)(LeakyRelu)(Elu)(Celu)(Gelu)(GeluTanh)(Sigmoid)(LogSigmoid)(Silu)(Mish)(Softplus)(Softsign) \
    (Hardsigmoid)(Hardswish)(Clamp)(Floor)(Ceil)(Round)(Trunc)(Frac) \
    (IsFinite)(LogicalNot)(BitwiseNot)(CompareScalar)(ArithmeticScalar)(WhereScalars)(Fill)
#define TENSIM_DESCRIBE_ENUMERATOR(r, Enum, name) BOOST_DESCRIBE_ENUM_ENTRY(Enum, name)

enum class UnaryFunction : uint8_t { BOOST_PP_SEQ_ENUM(TENSIM_UNARY_FUNCTIONS) };
BOOST_DESCRIBE_ENUM_BEGIN(UnaryFunction)
BOOST_PP_SEQ_FOR_EACH(TENSIM_DESCRIBE_ENUMERATOR, UnaryFunction, TENSIM_UNARY_FUNCTIONS)
BOOST_DESCRIBE_ENUM_END(UnaryFunction)

#undef TENSIM_DESCRIBE_ENUMERATOR
#undef TENSIM_UNARY_FUNCTIONS

BOOST_DEFINE_FIXED_ENUM_CLASS(BinaryFunction, uint8_t,
    Add, Subtract, Multiply, Divide, Power, Remainder, Fmod, Maximum, Minimum, Atan2,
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
