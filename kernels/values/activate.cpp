// The values of the unary functions. The SFPU approximates them with polynomials; here they are correctly rounded.

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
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

}  // namespace

void activate(const Activation& activation, std::span<float> values) {
  using enum UnaryFunction;
  const auto each = [&](auto function) {
    for (float& value : values) value = static_cast<float>(function(value));
  };
  const float p = activation.arguments.empty() ? 0 : static_cast<float>(activation.arguments.front());
  const float q = activation.arguments.empty() ? 0 : static_cast<float>(activation.arguments.back());
  // clang-format off
  switch (activation.function) {
    case Identity: case Typecast: break;
    case Abs: each([](float x) { return std::abs(x); }); break;
    case Neg: each([](float x) { return -x; }); break;
    case Sign: each([](float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }); break;
    case Square: each([](float x) { return x * x; }); break;
    case Reciprocal: each([](float x) { return 1 / x; }); break;
    case Sqrt: each([](float x) { return std::sqrt(x); }); break;
    case Rsqrt: each([](float x) { return 1 / std::sqrt(x); }); break;
    case Cbrt: each([](float x) { return std::cbrt(x); }); break;
    case Power: each([p](float x) { return p == 2 ? x * x : p == 3 ? x * x * x : std::pow(x, p); }); break;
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
    case LeakyRelu: each([p](float x) { return x < 0 ? p * x : x; }); break;
    case Elu: each([p](float x) { return x < 0 ? p * std::expm1(x) : x; }); break;
    case Gelu: each([](float x) { return x / 2 * (1 + std::erf(x * (std::numbers::sqrt2_v<float> / 2))); }); break;
    case GeluTanh: each(gelu_tanh); break;
    case Sigmoid: each(sigmoid); break;
    case Silu: each([](float x) { return x * sigmoid(x); }); break;
    case Mish: each([](float x) { return x * std::tanh(softplus(x)); }); break;
    case Softplus: each(softplus); break;
    case Hardsigmoid: each(hardsigmoid); break;
    case Hardswish: each([](float x) { return x * hardsigmoid(x); }); break;
    case Clamp: each([p, q](float x) { return std::min(std::max(x, p), q); }); break;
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
    case Round: each([](float x) { return std::nearbyint(x); }); break;
    case IsFinite: each([](float x) { return std::isfinite(x); }); break;
    case LogicalNot: each([](float x) { return x == 0; }); break;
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
