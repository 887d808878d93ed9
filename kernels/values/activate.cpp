// The values of the unary functions. The SFPU approximates them with polynomials; here they are correctly rounded.

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }

float softplus(float x) { return x > 20 ? x : std::log1p(std::exp(x)); }

float hardsigmoid(float x) { return std::clamp(x / 6 + 0.5F, 0.0F, 1.0F); }

// 0.5 (1 + tanh(u)) is sigmoid(2u), which loses nothing for negative x.
float gelu_tanh(float x) {
  constexpr float kScale = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  return x * sigmoid(kScale * (x + 0.044715F * x * x * x));
}

double erfinv(double x) {
  if (std::abs(x) < 1) return boost::math::erf_inv(x);
  return std::abs(x) == 1 ? x * INFINITY : NAN;
}

float xielu(float x, float positive, float negative) {
  return x / 2 + (x > 0 ? positive * x * x : negative * (std::expm1(std::min(x, -1e-6F)) - x));
}

// A negative margin stands for none.
float logit(float x, float margin) {
  const float within = margin < 0 ? x : x < margin ? margin : std::min(x, 1 - margin);
  return std::log(within / (1 - within));
}

// TTNN numbers its rounding modes: none, towards zero, and down.
float rounded_quotient(float quotient, float mode) {
  return mode == 1 ? std::trunc(quotient) : mode == 2 ? std::floor(quotient) : quotient;
}

// The modified Bessel function of the first kind. Beyond 100 it overflows a float.
double bessel_i(int order, double x) {
  if (std::isnan(x)) return x;
  const double size = std::abs(x) > 100 ? INFINITY : std::cyl_bessel_i(order, std::abs(x));
  return order == 0 ? size : std::copysign(size, x);
}

// std::lgamma writes its sign to a global.
float log_gamma(float x) {
  int sign = 0;
  return lgammaf_r(x, &sign);
}

// Order 0 is digamma.
double polygamma(int order, double x) {
  namespace policies = boost::math::policies;
  using Quiet = policies::policy<policies::overflow_error<policies::ignore_error>,
                                 policies::evaluation_error<policies::ignore_error>>;
  if (order < 0 || order > kHighestPolygamma)
    throw Error("the order of polygamma must be from 1 to {}, not {}", kHighestPolygamma, order);
  if (std::isnan(x)) return x;
  if (x == INFINITY) return order == 0 ? x : 0;
  if (x > 0 || x != std::floor(x)) return boost::math::polygamma(order, x, Quiet());
  return order % 2 == 1 ? INFINITY : order == 0 && x != 0 ? NAN : -INFINITY;
}

// Unset for a function that integers go through as floats.
std::optional<int64_t> of_integer(const Activation& activation, int64_t x) {
  using enum UnaryFunction;
  const auto whole = [](double value) {
    return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, -0x1p61, 0x1p61));
  };
  const int64_t p = activation.arguments.empty() ? 0 : whole(activation.arguments.front());
  const int64_t q = activation.arguments.empty() ? 0 : whole(activation.arguments.back());
  const int64_t places = p < 0 ? 32 : std::min<int64_t>(p, 32);
  // clang-format off
  switch (activation.function) {
    case Identity: case Typecast: case Floor: case Ceil: case Round: return x;
    case Abs: case AbsInt32: return std::abs(x);
    case Neg: return -x;
    case Sign: return (x > 0) - (x < 0);
    case Square: return static_cast<int64_t>(static_cast<uint64_t>(x) * static_cast<uint64_t>(x));
    case Relu: return std::max<int64_t>(x, 0);
    case Relu6: return std::clamp<int64_t>(x, 0, 6);
    case ReluMax: return std::max<int64_t>(std::min(x, p), 0);
    case ReluMin: case Maximum: return std::max(x, p);
    case Minimum: return std::min(x, p);
    case Clamp: return std::min(std::max(x, p), q);
    case Fill: return p;
    case WhereScalars: return x != 0 ? p : q;
    case AddScalar: return x + p;
    case SubtractScalar: return x - p;
    case Rsub: return p - x;
    case BitwiseNot: return ~x;
    case BitwiseAnd: return x & p;
    case BitwiseOr: return x | p;
    case BitwiseXor: return x ^ p;
    case ShiftLeft: return static_cast<int64_t>(static_cast<uint64_t>(x) << places);
    case ShiftRight: return x >> places;
    case LogicalNot: case Eqz: return x == 0;
    case Nez: return x != 0;
    case EqualScalar: return x == p;
    case NotEqualScalar: return x != p;
    case Gtz: case GreaterScalar: return x > p;
    case Ltz: case LessScalar: return x < p;
    case Gez: case GreaterEqualScalar: return x >= p;
    case Lez: case LessEqualScalar: return x <= p;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace

bool keeps_integers(std::span<const Activation> chain) {
  return std::ranges::all_of(chain, [](const Activation& step) { return of_integer(step, 0).has_value(); });
}

int64_t activate_integer(std::span<const Activation> chain, int64_t x) {
  for (const Activation& step : chain) x = of_integer(step, x).value_or(x);
  return x;
}

void activate(const Activation& activation, std::span<float> values) {
  using enum UnaryFunction;
  const auto each = [&](auto function) {
    for (float& value : values) value = static_cast<float>(function(value));
  };
  const std::vector<double> parameters = op_type_parameters(activation);
  const float p = parameters.empty() ? 0 : static_cast<float>(parameters.front());
  const float q = parameters.empty() ? 0 : static_cast<float>(parameters.back());
  // clang-format off
  switch (activation.function) {
    case Identity: case Typecast: break;
    case Abs: case AbsInt32: each([](float x) { return std::abs(x); }); break;
    case Neg: each([](float x) { return -x; }); break;
    case Sign: each([](float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }); break;
    case Square: each([](float x) { return x * x; }); break;
    case Reciprocal: each([](float x) { return 1 / x; }); break;
    case Sqrt: each([](float x) { return std::sqrt(x); }); break;
    case Rsqrt: each([](float x) { return 1 / std::sqrt(x); }); break;
    case Cbrt: each([](float x) { return std::cbrt(x); }); break;
    case Power: case PowerIterative:
      each([p](float x) { return p == 2 ? x * x : p == 3 ? x * x * x : std::pow(x, p); }); break;
    case Exp: each([](float x) { return std::exp(x); }); break;
    case Exp2: each([](float x) { return std::exp2(x); }); break;
    case Expm1: each([](float x) { return std::expm1(x); }); break;
    case Log: each([](float x) { return std::log(x); }); break;
    case Log1p: each([](float x) { return std::log1p(x); }); break;
    case Sin: each([](float x) { return std::sin(x); }); break;
    case Cos: each([](float x) { return std::cos(x); }); break;
    case Tan: each([](float x) { return std::tan(x); }); break;
    case Asin: each([](float x) { return std::asin(x); }); break;
    case Acos: each([](float x) { return std::acos(x); }); break;
    case Atan: each([](float x) { return std::atan(x); }); break;
    case Tanh: each([](float x) { return std::tanh(x); }); break;
    case Erf: each([](float x) { return std::erf(x); }); break;
    case Erfc: each([](float x) { return std::erfc(x); }); break;
    case Relu: each([](float x) { return x < 0 ? 0 : x; }); break;
    case Relu6: each([](float x) { return std::clamp(x, 0.0F, 6.0F); }); break;
    case LeakyRelu: case Prelu: each([p](float x) { return x < 0 ? p * x : x; }); break;
    case Elu: each([p](float x) { return x < 0 ? p * std::expm1(x) : x; }); break;
    case Gelu: each([](float x) { return x / 2 * (1 + std::erf(x * (std::numbers::sqrt2_v<float> / 2))); }); break;
    case GeluTanh: each(gelu_tanh); break;
    case Sigmoid: each(sigmoid); break;
    case Silu: each([](float x) { return x * sigmoid(x); }); break;
    case Mish: each([](float x) { return x * std::tanh(softplus(x)); }); break;
    case Softplus: each([p, q](float x) { return p * x > q ? x : std::log1p(std::exp(p * x)) / p; }); break;
    case Hardsigmoid: each(hardsigmoid); break;
    case Hardswish: each([](float x) { return x * hardsigmoid(x); }); break;
    case Clamp: case Hardtanh: each([p, q](float x) { return std::min(std::max(x, p), q); }); break;
    case Sinh: each([](float x) { return std::sinh(x); }); break;
    case Cosh: each([](float x) { return std::cosh(x); }); break;
    case Asinh: each([](float x) { return std::asinh(x); }); break;
    case Acosh: each([](float x) { return std::acosh(x); }); break;
    case Atanh: each([](float x) { return std::atanh(x); }); break;
    case Log2: each([](float x) { return std::log2(x); }); break;
    case Log10: each([](float x) { return std::log10(x); }); break;
    case Erfinv: each(erfinv); break;
    case Celu: each([p](float x) { return x < 0 ? p * std::expm1(x / p) : x; }); break;
    case Softsign: each([](float x) { return x / (1 + std::abs(x)); }); break;
    case LogSigmoid: each([](float x) { return -softplus(-x); }); break;
    case Trunc: each([](float x) { return std::trunc(x); }); break;
    case Frac: each([](float x) { return x - std::trunc(x); }); break;
    case Signbit: each([](float x) { return std::signbit(x); }); break;
    case Floor: each([](float x) { return std::floor(x); }); break;
    case Ceil: each([](float x) { return std::ceil(x); }); break;
    case Round: each([scale = std::pow(10.0, p)](float x) { return std::nearbyint(x * scale) / scale; }); break;
    case IsFinite: each([](float x) { return std::isfinite(x); }); break;
    case IsInf: each([](float x) { return std::isinf(x); }); break;
    case IsPosInf: each([](float x) { return x == INFINITY; }); break;
    case IsNegInf: each([](float x) { return x == -INFINITY; }); break;
    case IsNan: each([](float x) { return std::isnan(x); }); break;
    case LogicalNot: case Eqz: case EqualScalar: each([p](float x) { return x == p; }); break;
    case Nez: case NotEqualScalar: each([p](float x) { return x != p; }); break;
    case Gtz: case GreaterScalar: each([p](float x) { return x > p; }); break;
    case Ltz: case LessScalar: each([p](float x) { return x < p; }); break;
    case Gez: case GreaterEqualScalar: each([p](float x) { return x >= p; }); break;
    case Lez: case LessEqualScalar: each([p](float x) { return x <= p; }); break;
    case Fill: std::ranges::fill(values, p); break;
    case WhereScalars: each([p, q](float x) { return x != 0 ? p : q; }); break;
    case MacScalars: each([p, q](float x) { return x * p + q; }); break;
    case AddScalar: each([p](float x) { return x + p; }); break;
    case SubtractScalar: each([p](float x) { return x - p; }); break;
    case MultiplyScalar: each([p](float x) { return x * p; }); break;
    case DivideScalar: each([p](float x) { return x / p; }); break;
    case Rsub: each([p](float x) { return p - x; }); break;
    case Rdiv: each([p, q](float x) { return rounded_quotient(p / x, q); }); break;
    case Rpow: each([p](float x) { return std::pow(p, x); }); break;
    case Maximum: case ReluMin: each([p](float x) { return std::max(x, p); }); break;
    case Minimum: each([p](float x) { return std::min(x, p); }); break;
    case ReluMax: each([p](float x) { return std::max(std::min(x, p), 0.0F); }); break;
    case Remainder: each([p](float x) { return floored(std::fmod(x, p), p); }); break;
    case Fmod: each([p](float x) { return std::fmod(x, p); }); break;
    case Selu: each([p, q](float x) { return p * (x < 0 ? q * std::expm1(x) : x); }); break;
    case Xielu: each([p, q](float x) { return xielu(x, p, q); }); break;
    case Hardmish: each([](float x) { return x * std::clamp(x + 2, 0.0F, 2.0F) / 2; }); break;
    case Hardshrink: each([p](float x) { return std::abs(x) <= p ? 0 : x; }); break;
    case Softshrink: each([p](float x) { return std::abs(x) <= p ? 0 : x - std::copysign(p, x); }); break;
    case Tanhshrink: each([](double x) { return x - std::tanh(x); }); break;
    case Softcap: each([p](float x) { return p * std::tanh(x / p); }); break;
    case Threshold: each([p, q](float x) { return x <= p ? q : x; }); break;
    case Heaviside: each([p](float x) { return x == 0 ? p : static_cast<float>(x > 0); }); break;
    case Logit: each([p](float x) { return logit(x, p); }); break;
    case I0: each([](float x) { return bessel_i(0, x); }); break;
    case I1: each([](float x) { return bessel_i(1, x); }); break;
    case Lgamma: each(log_gamma); break;
    case Digamma: case Polygamma: each([p](float x) { return polygamma(static_cast<int>(p), x); }); break;
    default: throw Error("{} has no values for floats", boost::describe::enum_to_string(activation.function, ""));
  }
  // clang-format on
}

void activate(const std::optional<Activation>& activation, Values& values) {
  if (!activation) return;
  parallel_chunks(values.size(), [&](int64_t first, int64_t end) {
    activate(*activation, {values.words() + first, values.words() + end});
  });
}

}  // namespace tensim::kernels
