// The functions that the SFPU applies to each element, alone or within another op.
#pragma once

#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <span>

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// clang-format off
// A sequence, since BOOST_DEFINE_FIXED_ENUM_CLASS takes at most 52 names.
#define TENSIM_UNARY_FUNCTIONS \
    (Identity)(Typecast)(Abs)(Neg)(Sign)(Signbit)(Square)(Reciprocal)(Sqrt)(Rsqrt)(Cbrt)(Power) \
    (Exp)(Exp2)(Expm1)(Log)(Log2)(Log10)(Log1p)(Sin)(Cos)(Tan)(Asin)(Acos)(Atan) \
    (Sinh)(Cosh)(Tanh)(Asinh)(Acosh)(Atanh)(Erf)(Erfc)(Erfinv) \
    (Relu)(Relu6)(LeakyRelu)(Elu)(Celu)(Gelu)(GeluTanh)(Sigmoid)(LogSigmoid)(Silu)(Mish)(Softplus)(Softsign) \
    (Hardsigmoid)(Hardswish)(Clamp)(Floor)(Ceil)(Round)(Trunc)(Frac) \
    (IsFinite)(LogicalNot)(BitwiseNot)(CompareScalar)(ArithmeticScalar)(WhereScalars)(Fill) \
    (Eqz)(Nez)(Gtz)(Ltz)(Gez)(Lez)(IsInf)(IsPosInf)(IsNegInf)(IsNan) \
    (EqualScalar)(NotEqualScalar)(GreaterScalar)(LessScalar)(GreaterEqualScalar)(LessEqualScalar) \
    (AddScalar)(SubtractScalar)(MultiplyScalar)(DivideScalar)(Rsub)(Rdiv)(Rpow)(MacScalars) \
    (Maximum)(Minimum)(Remainder)(Fmod)(BitwiseAnd)(BitwiseOr)(BitwiseXor)(ShiftLeft)(ShiftRight) \
    (ReluMax)(ReluMin)(Prelu)(Selu)(Xielu)(Hardtanh)(Hardmish)(Hardshrink)(Softshrink)(Tanhshrink)(Softcap) \
    (Threshold)(Heaviside)(Logit)(I0)(I1)(Lgamma)(Digamma)(Polygamma) \
    (AbsInt32)(PowerIterative)(PowerInteger)(Dropout)(AltComplexRotate90)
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
    BitwiseAnd, BitwiseOr, BitwiseXor, ShiftLeft, ShiftRight, WhereScalar,
    FloorDivide, Logaddexp, Logaddexp2, Xlogy, Gcd, Lcm, IsClose, NextAfter, Quantize, Dequantize, Requantize)
// clang-format on

inline constexpr int kHighestPolygamma = 11;

struct Activation {
  UnaryFunction function = UnaryFunction::Identity;
  std::vector<double> arguments;  // Such as Clamp's bounds.
  bool approximate = false;       // TTNN's fast_and_approximate_mode.
  bool operator==(const Activation&) const = default;
};
BOOST_DESCRIBE_STRUCT(Activation, (), (function, arguments, approximate))

inline std::span<const Activation> as_chain(const std::optional<Activation>& activation) {
  return activation ? std::span(&*activation, 1) : std::span<const Activation>();
}

// A function's name in TTNN's UnaryOpType: "RECIP". Empty for one that no script can name.
std::string op_type_name(UnaryFunction function);
// All of those that have one.
const std::vector<UnaryFunction>& named_unary_functions();
// The one of that name, if any.
std::optional<UnaryFunction> function_of_op_type(std::string_view name);

// Its steps are in a compute kernel of its own, so no other op can fuse it.
bool has_own_kernel(UnaryFunction function);

// To and from the parameters of TTNN's UnaryWithParam. The second throws an Error if they are too few.
std::vector<double> op_type_parameters(const Activation& activation);
Activation activation_of(UnaryFunction function, const std::vector<double>& parameters);

}  // namespace tensim::kernels
