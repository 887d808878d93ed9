// The values of the binary functions. Integers are never rounded through a float.

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/broadcasting.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

// With 16 bits or fewer, zero times anything is zero on both the FPU and the SFPU (tt-llk, ckernel_sfpu_binary.h).
float product(float x, float y, DataType dtype) {
  const float exact = x * y;
  return std::isnan(exact) && dtype != DataType::Float32 && (x == 0 || y == 0) ? 0 : exact;
}

using Buffer = std::array<float, kLongestRun>;

// An operand's words for one run, side by side and through its activations.
const float* operand_run(const Values& operand, const Run& run, size_t tensor, const std::vector<Activation>& chain,
                         Buffer& buffer) {
  const float* words = operand.words() + run.first.at(tensor);
  if (run.step.at(tensor) == 1 && chain.empty()) return words;
  run.step.at(tensor) == 1 ? std::copy_n(words, run.count, buffer.begin())
                           : std::fill_n(buffer.begin(), run.count, *words);
  for (const Activation& step : chain) activate(step, std::span(buffer).first(run.count));
  return buffer.data();
}

// The logarithm of the sum of two powers, in the base whose natural logarithm is `unit`.
double log_of_sum(double x, double y, double unit) {
  if (std::isinf(x) && x == y) return x;
  return std::max(x, y) + std::log1p(std::exp(-std::abs(x - y) * unit)) / unit;
}

bool is_close(double x, double y, const std::vector<double>& arguments) {
  if (x == y || (arguments.at(2) != 0 && std::isnan(x) && std::isnan(y))) return true;
  return std::isfinite(x - y) && std::abs(x - y) <= arguments[1] + arguments[0] * std::abs(y);
}

// A bfloat16's neighbour is the float32's, rounded on the same way.
float next_after(float x, float y, DataType dtype) {
  const float next = std::nextafter(x, y);
  if (dtype == DataType::Float32 || x == y || std::isnan(next)) return next;
  const uint32_t away = std::abs(next) > std::abs(x) ? 0xFFFF : 0;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(next) + away) & 0xFFFF'0000);
}

// The SFPU rounds to 8 bits, whatever the format. With a sign they hold a magnitude of 7 bits.
float quantized(float value, DataType dtype) {
  const float whole = std::nearbyint(value);
  return dtype == DataType::UInt8 ? std::clamp(whole, 0.0F, 255.0F) : std::clamp(whole, -127.0F, 127.0F);
}

void combine_floats(const Binary& params, DataType dtype, const float* a, const float* b, std::span<float> out) {
  if (params.reversed) std::swap(a, b);
  const float zero_point = params.arguments.empty() ? 0 : static_cast<float>(params.arguments[0]);
  const BinaryFunction function = params.function;
  using enum BinaryFunction;
  const auto each = [&](auto combine) {
    for (size_t index = 0; index < out.size(); ++index) out[index] = static_cast<float>(combine(a[index], b[index]));
  };
  // clang-format off
  switch (function) {
    case Add: each(std::plus()); break;
    case Subtract: each(std::minus()); break;
    case Multiply: each([&](float x, float y) { return product(x, y, dtype); }); break;
    case Divide: each(std::divides()); break;
    case Power: each([](float x, float y) { return std::pow(x, y); }); break;
    case Remainder: each([](float x, float y) { return floored(std::fmod(x, y), y); }); break;
    case Fmod: each([](float x, float y) { return std::fmod(x, y); }); break;
    case Maximum: each([](float x, float y) { return x > y || std::isnan(x) ? x : y; }); break;
    case Minimum: each([](float x, float y) { return x < y || std::isnan(x) ? x : y; }); break;
    case Atan2: each([](float x, float y) { return std::atan2(x, y); }); break;
    case Equal: each(std::equal_to()); break;
    case NotEqual: each(std::not_equal_to()); break;
    case Less: each(std::less()); break;
    case LessEqual: each(std::less_equal()); break;
    case Greater: each(std::greater()); break;
    case GreaterEqual: each(std::greater_equal()); break;
    case LogicalAnd: each([](float x, float y) { return x != 0 && y != 0; }); break;
    case LogicalOr: each([](float x, float y) { return x != 0 || y != 0; }); break;
    case LogicalXor: each([](float x, float y) { return (x != 0) != (y != 0); }); break;
    case FloorDivide: each([](float x, float y) { return std::floor(x / y); }); break;
    case Logaddexp: each([](float x, float y) { return log_of_sum(x, y, 1); }); break;
    case Logaddexp2: each([](float x, float y) { return log_of_sum(x, y, std::numbers::ln2); }); break;
    case Xlogy: each([](float x, float y) { return x == 0 && !std::isnan(y) ? 0 : x * std::log(y); }); break;
    case IsClose: each([&](float x, float y) { return is_close(x, y, params.arguments); }); break;
    case NextAfter: each([&](float x, float y) { return next_after(x, y, dtype); }); break;
    case Quantize: case Requantize: each([&](float x, float y) { return quantized(x * y + zero_point, dtype); }); break;
    case Dequantize: each([&](float x, float y) { return (x - zero_point) * y; }); break;
    default: throw Error("{} takes integers, not floats", boost::describe::enum_to_string(function, ""));
  }
  // clang-format on
}

// Right in its low 32 bits, and outside the range of 32 bits whenever the true product is.
int64_t times(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? (product & 0xFFFF'FFFF) | (int64_t{1} << 40) : product;
}

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) return std::abs(base) == 1 ? power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const int64_t root = power(base, exponent / 2);
  return times(times(root, root), exponent % 2 == 0 ? 1 : base);
}

int64_t combine_integers(BinaryFunction function, int64_t a, int64_t b, bool logical_shift) {
  using enum BinaryFunction;
  if (b == 0 && is_among(function, {Divide, FloorDivide, Remainder, Fmod}))
    throw Error("an integer is divided by zero");
  const int64_t places = b < 0 ? 32 : std::min<int64_t>(b, 32);
  // clang-format off
  switch (function) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return times(a, b);
    case Divide: return a / b;
    case FloorDivide: return (a - floored(a % b, b)) / b;
    case Gcd: return std::gcd(a, b);
    case Lcm: return std::lcm(a, b);
    case Power: return power(a, b);
    case Remainder: return floored(a % b, b);
    case Fmod: return a % b;
    case Maximum: return std::max(a, b);
    case Minimum: return std::min(a, b);
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Greater: return a > b;
    case GreaterEqual: return a >= b;
    case LogicalAnd: return a != 0 && b != 0;
    case LogicalOr: return a != 0 || b != 0;
    case LogicalXor: return (a != 0) != (b != 0);
    case BitwiseAnd: return a & b;
    case BitwiseOr: return a | b;
    case BitwiseXor: return a ^ b;
    case ShiftLeft: return times(a, int64_t{1} << places);
    case ShiftRight: return (logical_shift && places > 0 ? a & 0xFFFF'FFFF : a) >> places;
    default: throw Error("{} takes floats, not integers", boost::describe::enum_to_string(function, ""));
  }
  // clang-format on
}

Values integer_binary(const Binary& params, const Evaluation& call, const Values& a, const Values& b) {
  const DataType wanted = call.op.outputs[0].dtype;
  Values result(call.output_shape(), is_integer(wanted) ? wanted : a.dtype());
  for_each_broadcast(result, {&a, &b}, [&](const Run& run) {
    for (int64_t index = 0; index < run.count; ++index) {
      int64_t x = activate_integer(params.on_a, a.integer(run.first[1] + index * run.step[1]));
      int64_t y = activate_integer(params.on_b, b.integer(run.first[2] + index * run.step[2]));
      if (params.reversed) std::swap(x, y);
      const int64_t value = combine_integers(params.function, x, y, params.logical_shift);
      result.words()[run.first[0] + index] =
          call.integer_result(activate_integer(params.on_output, value), result.dtype());
    }
  });
  return result;
}

}  // namespace

Values compute(const Binary& params, const Evaluation& call) {
  const Values& first = call.input(Binary::Lhs);
  const bool scales = is_among(params.function, {BinaryFunction::Dequantize, BinaryFunction::Requantize});
  const bool is_whole = params.scalar && std::trunc(*params.scalar) == *params.scalar && !scales;
  const Values second = params.scalar ? filled({}, is_whole ? first.dtype() : DataType::Float32, *params.scalar)
                                      : call.input(Binary::Rhs);
  const DataType dtype = call.op.outputs[0].dtype;
  const bool stays_exact =
      keeps_integers(params.on_a) && keeps_integers(params.on_b) && keeps_integers(params.on_output);
  const bool true_division = params.function == BinaryFunction::Divide && !is_integer(dtype);
  if (first.holds_integers() && second.holds_integers() && stays_exact && !true_division) {
    return integer_binary(params, call, first, second);
  }
  const Values a = as_floats(first);
  const Values b = as_floats(second);
  Values result(call.output_shape(), DataType::Float32);
  for_each_broadcast(result, {&a, &b}, [&](const Run& run) {
    Buffer a_buffer;
    Buffer b_buffer;
    const std::span<float> out(result.words() + run.first[0], run.count);
    combine_floats(params, dtype, operand_run(a, run, 1, params.on_a, a_buffer),
                   operand_run(b, run, 2, params.on_b, b_buffer), out);
    for (const Activation& step : params.on_output) activate(step, out);
  });
  return result;
}

}  // namespace tensim::kernels
