// The values of the ternary functions. Integers stay exact.

#include <cmath>

#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/ternary/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

double of_three(const Ternary& params, double a, double b, double c) {
  switch (params.function) {
    case TernaryFunction::Addcmul: return a + params.value * b * c;
    case TernaryFunction::Addcdiv: return a + params.value * b / c;
    case TernaryFunction::Lerp: return a + c * (b - a);
    case TernaryFunction::Mac: return a * b + c;
    case TernaryFunction::SnakeBeta: break;
  }
  return a + std::pow(std::sin(b * a), 2) / c;
}

}  // namespace

Values compute(const Ternary& params, const Evaluation& call) {
  const Values& a = call.input(Ternary::Input);
  const Values b = params.second ? filled({}, DataType::Float32, *params.second) : call.input(Ternary::Others);
  const Values c = params.third ? filled({}, DataType::Float32, *params.third) : call.inputs.back();
  const auto factor = static_cast<uint64_t>(word_integer(number_word(params.value, DataType::Int32), DataType::Int32));
  Values result(call.output_shape(), a.holds_integers() ? a.dtype() : DataType::Float32);
  for_each_broadcast(result, {&a, &b, &c}, [&](const Run& run) {
    for (int64_t index = 0; index < run.count; ++index) {
      const auto at = [&](size_t tensor) { return run.first.at(tensor) + index * run.step.at(tensor); };
      float& word = result.words()[run.first[0] + index];
      if (a.holds_integers()) {
        const uint64_t sum = a.integer(at(1)) + factor * b.integer(at(2)) * c.integer(at(3));
        word = call.integer_result(static_cast<int64_t>(sum), a.dtype());
      } else {
        word = static_cast<float>(of_three(params, a.number(at(1)), b.number(at(2)), c.number(at(3))));
      }
    }
  });
  return result;
}

}  // namespace tensim::kernels
