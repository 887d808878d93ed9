// Integers stay exact through the functions that TTNN has for them. All else goes through floats.

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

// Unset for a function that integers go through as floats.
std::optional<int64_t> of_integer(const Activation& activation, int64_t x) {
  using enum UnaryFunction;
  const auto bound = [&](size_t place) {
    return static_cast<int64_t>(std::clamp(activation.arguments.at(place), -0x1p62, 0x1p62));
  };
  // clang-format off
  switch (activation.function) {
    case Identity: case Typecast: case Floor: case Ceil: case Round: return x;
    case Abs: return std::abs(x);
    case Neg: return -x;
    case Sign: return (x > 0) - (x < 0);
    case Square: return static_cast<int64_t>(static_cast<uint64_t>(x) * static_cast<uint64_t>(x));
    case Relu: return std::max<int64_t>(x, 0);
    case Relu6: return std::clamp<int64_t>(x, 0, 6);
    case Clamp: return std::min(std::max(x, bound(0)), bound(1));
    case BitwiseNot: return ~x;
    case LogicalNot: return x == 0;
    default: return std::nullopt;
  }
  // clang-format on
}

bool keeps_integers(const Unary& params) {
  return std::ranges::all_of(params.chain, [](const Activation& step) { return of_integer(step, 0).has_value(); });
}

// An infinity or a NaN has no integer, and models discard what they make of one. It stays at the type's limit.
void check_cast(const Values& x, const Evaluation& call) {
  const DataType dtype = call.op.outputs[0].dtype;
  if (!call.refuses_overflow(dtype) || (x.holds_integers() && !call.arithmetic.has_64_bits)) return;
  for (int64_t index = 0; index < x.size(); ++index) {
    const double whole = std::trunc(x.number(index));
    if (std::isfinite(whole) && static_cast<double>(word_integer(number_word(whole, dtype), dtype)) != whole) {
      throw Error("the result {:.0f} does not fit the device's integers, which have 32 bits", whole);
    }
  }
}

}  // namespace

Values compute(const Unary& params, const Evaluation& call) {
  const Values& x = call.input();
  if (params.keeps_bits) return x.relabelled(call.op.outputs[0].dtype);
  if (params.chain.size() == 1 && params.chain[0].function == UnaryFunction::Typecast) {
    check_cast(x, call);
    return x;
  }
  if (x.holds_integers() && params.chain.size() == 1 && params.chain[0].function == UnaryFunction::Power) {
    const Call power(call.op, Binary{BinaryFunction::Power, params.chain[0].arguments.at(0)});
    return compute_call(power, call.inputs, call.arithmetic);
  }
  const bool integers = x.holds_integers() && keeps_integers(params);
  const Values in = integers ? x : as_floats(x);
  Values result(x.shape(), integers ? x.dtype() : DataType::Float32);
  parallel_chunks(x.size(), [&](int64_t first, int64_t end) {
    const std::span<float> words(result.words() + first, result.words() + end);
    std::copy_n(in.words() + first, words.size(), words.begin());
    for (const Activation& step : params.chain) {
      if (!integers) activate(step, words);
      for (float& word : words.first(integers ? words.size() : 0)) {
        word = call.integer_result(*of_integer(step, word_integer(word, x.dtype())), x.dtype());
      }
    }
  });
  return result;
}

}  // namespace tensim::kernels
