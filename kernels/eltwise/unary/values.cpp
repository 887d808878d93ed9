// Integers stay exact through the functions that TTNN has for them. All else goes through floats.

#include <algorithm>
#include <cmath>
#include <random>

#include "base/error.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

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

// A bfloat16 is held as the upper half of a word, and a uint16 as the lower.
Values with_same_bits(const Values& x, DataType dtype) {
  if (x.dtype() == dtype || element_size(dtype) == Bytes(4)) return x.relabelled(dtype);
  Values result(x.shape(), dtype);
  std::transform(x.words(), x.words() + x.size(), result.words(),
                 [](float word) { return std::bit_cast<float>(std::rotl(std::bit_cast<uint32_t>(word), 16)); });
  return result;
}

// The arguments are the probability, the scale and the seed. The mask is not the one that the card draws.
Values dropped_out(const Values& x, const std::vector<double>& arguments) {
  std::mt19937 random(static_cast<uint32_t>(arguments.at(2)));
  Values result(x.shape(), DataType::Float32);
  for (int64_t index = 0; index < x.size(); ++index) {
    const bool is_dropped = static_cast<double>(random()) * 0x1p-32 < arguments[0];
    result.words()[index] = is_dropped ? 0 : x.words()[index] * static_cast<float>(arguments[1]);
  }
  return result;
}

// Each pair of elements is a complex number, which is multiplied by i.
Values rotated_pairs(const Values& x) {
  Values result(x.shape(), DataType::Float32);
  for (int64_t index = 0; index + 1 < x.size(); index += 2) {
    result.words()[index] = -x.words()[index + 1];
    result.words()[index + 1] = x.words()[index];
  }
  return result;
}

}  // namespace

Values compute(const Unary& params, const Evaluation& call) {
  const Values& x = call.input();
  if (params.keeps_bits) return with_same_bits(x, call.op.outputs[0].dtype);
  if (params.is_typecast()) {
    check_cast(x, call);
    return x;
  }
  if (params.is_dropout()) return dropped_out(x, params.chain[0].arguments);
  if (params.is_only(UnaryFunction::AltComplexRotate90)) return rotated_pairs(x);
  if (x.holds_integers() && params.is_only(UnaryFunction::Power)) {
    const Call power(call.op, Binary{BinaryFunction::Power, params.chain[0].arguments.at(0)});
    return compute_call(power, call.inputs, call.arithmetic);
  }
  const bool integers = x.holds_integers() && keeps_integers(params.chain);
  const Values in = integers ? x : as_floats(x);
  Values result(x.shape(), integers ? x.dtype() : DataType::Float32);
  parallel_chunks(x.size(), [&](int64_t first, int64_t end) {
    const std::span<float> words(result.words() + first, result.words() + end);
    std::copy_n(in.words() + first, words.size(), words.begin());
    for (const Activation& step : params.chain) {
      if (!integers) activate(step, words);
      for (float& word : words.first(integers ? words.size() : 0)) {
        word = call.integer_result(activate_integer({&step, 1}, word_integer(word, x.dtype())), x.dtype());
      }
    }
  });
  return result;
}

}  // namespace tensim::kernels
