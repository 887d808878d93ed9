// What an op's `compute` is given. It returns floats unrounded and in any shape of the right size.
#pragma once

#include <cmath>
#include <functional>

#include "kernels/core/activation.h"
#include "kernels/values/computation.h"
#include "kernels/values/product.h"

namespace tensim::kernels {

struct Evaluation {
  const Call& op;
  std::span<const Values> inputs;  // One for each of the call's.
  Arithmetic arithmetic;

  [[nodiscard]] const Values& input() const { return inputs[0]; }
  [[nodiscard]] const Values& input(NamesOperand auto name) const {
    return inputs[op.needed_place(static_cast<int>(name))];
  }
  // Null if it is absent.
  [[nodiscard]] const Values* optional(NamesOperand auto name) const { return op.has(name) ? &input(name) : nullptr; }
  [[nodiscard]] const Shape& output_shape() const { return op.outputs[0].shape; }

  // Unset words for the first output: integers of its type, or float32.
  [[nodiscard]] Values blank() const;
  [[nodiscard]] Multiplier multiplier() const;
  // An input in the first output's format.
  [[nodiscard]] Values converted(const Values& input) const;

  [[nodiscard]] bool refuses_overflow(DataType dtype) const;
  // The word for an integer result. Throws an Error if it overflows and may not.
  [[nodiscard]] float integer_result(int64_t value, DataType dtype) const;
};

// Another call's first result, unrounded.
Values compute_call(const Call& call, std::span<const Values> inputs, Arithmetic arithmetic);

// What a `compute` returned, as a list for each output.
std::vector<Values> listed(Values values);
inline std::vector<Values> listed(std::vector<Values> values) { return values; }

// Throws an Error unless the element is from 0 to `size` - 1.
int64_t index_at(const Values& indices, int64_t place, int64_t size);

// In place, on floats.
void activate(const Activation& activation, std::span<float> values);

void activate(const std::optional<Activation>& activation, Values& values);

// Whether each step has an exact form for integers. Otherwise they go through floats.
bool keeps_integers(std::span<const Activation> chain);
int64_t activate_integer(std::span<const Activation> chain, int64_t x);

// With the sign of the divisor, as in PyTorch and TTNN.
template <typename T>
T floored(T remainder, T divisor) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

// [H, W, I / groups, O], so that each group's columns are one matrix. The zeros that TTNN pads with are left out.
Values prepare_conv_weights(const PrepareConvWeights& params, const Values& weights);

// Visits each row of `width` elements, by its index, on several threads.
void for_each_row(const Values& values, int64_t width, const std::function<void(int64_t row)>& visit);

// A NaN is the largest number of all, as in PyTorch.
inline bool is_greater(double a, double b) { return a > b || (std::isnan(a) && !std::isnan(b)); }

}  // namespace tensim::kernels
