// What the values of softmax and the norms share. They are worked out in float32, and only the result is rounded.
#pragma once

#include <functional>
#include <span>

#include "kernels/values/evaluation.h"

namespace tensim::kernels {

// A copy that may be changed.
Values own_floats(const Values& values);

// Changes each row of `width` in place.
void change_rows(Values& values, int64_t width, const std::function<void(int64_t index, std::span<float> row)>& change);

// To a variance of 1, and if `centred` a mean of 0.
void normalize_row(std::span<float> row, bool centred, double epsilon);

// Along the last dimension. Either may be null.
void scale_and_shift(Values& values, const Values* weight, const Values* bias);

}  // namespace tensim::kernels
