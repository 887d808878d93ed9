// The values of softmax and the norms. They are worked out in float32, and only the result is rounded.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Changes each row of `width` in place.
void for_each_row(Values& values, int64_t width, const std::function<void(int64_t, std::span<float>)>& change) {
  const auto change_some = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) change(row, {values.words() + row * width, static_cast<size_t>(width)});
  };
  parallel_chunks(values.size() / width, change_some, width);
}

Values own_floats(const Values& values) { return as_floats(values).copy().relabelled(DataType::Float32); }

void normalize(std::span<float> row, bool centred, double epsilon) {
  const auto count = static_cast<double>(row.size());
  const double mean = centred ? std::reduce(row.begin(), row.end(), 0.0) / count : 0;
  const double squares = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(),
                                               [mean](double x) { return (x - mean) * (x - mean); });
  const double scale = 1 / std::sqrt(squares / count + epsilon);
  for (float& value : row) value = static_cast<float>((value - mean) * scale);
}

// Along the last dimension. Either may be absent.
void scale_and_shift(Values& values, const Values* weight, const Values* bias) {
  const Values scales = weight != nullptr ? as_floats(*weight) : filled({values.dim(-1)}, DataType::Float32, 1);
  const Values shifts = bias != nullptr ? as_floats(*bias) : filled({values.dim(-1)}, DataType::Float32, 0);
  for_each_row(values, values.dim(-1), [&](int64_t /*index*/, std::span<float> row) {
    const float* scale = scales.words();
    const float* shift = shifts.words();
    for (size_t column = 0; column < row.size(); ++column) row[column] = row[column] * scale[column] + shift[column];
  });
}

const Values* operand(const Evaluation& call, std::optional<size_t> place) {
  return place ? &call.input(*place) : nullptr;
}

}  // namespace

Values compute(const Softmax& params, const Evaluation& call) {
  const int last = call.input(0).rank() - 1;
  Values rows = own_floats(move_dim(call.input(0), params.dim, last));
  for_each_row(rows, rows.dim(-1), [&](int64_t /*index*/, std::span<float> row) {
    const float largest = params.numeric_stable || call.arithmetic.exact ? std::ranges::max(row) : 0;
    for (float& value : row) value = std::exp(value - largest);
    const auto total = static_cast<float>(std::reduce(row.begin(), row.end(), 0.0));
    for (float& value : row) value /= total;
  });
  return move_dim(rows, last, params.dim);
}

Values compute(const LayerNorm& params, const Evaluation& call) {
  Values rows = params.has_residual ? compute(Binary{BinaryFunction::Add}, call) : own_floats(call.input(0));
  for_each_row(rows, rows.dim(-1),
               [&](int64_t /*index*/, std::span<float> row) { normalize(row, !params.rms, params.epsilon); });
  scale_and_shift(rows, operand(call, call.details.weight), operand(call, call.details.bias));
  return rows;
}

Values compute(const GroupNorm& params, const Evaluation& call) {
  const Values& x = call.input(0);
  const int64_t pixels = x.size() / (x.dim(0) * x.dim(-1));
  const int64_t channels = x.dim(-1) / params.groups;
  Values groups = own_floats(move_dim(x.reshaped({x.dim(0), pixels, params.groups, channels}), 2, 1));
  for_each_row(groups, pixels * channels,
               [&](int64_t /*index*/, std::span<float> row) { normalize(row, true, params.epsilon); });
  Values result = move_dim(groups, 1, 2).reshaped(x.shape());
  scale_and_shift(result, operand(call, call.details.weight), operand(call, call.details.bias));
  return result;
}

Values compute(const BatchNorm& params, const Evaluation& call) {
  Values planes = own_floats(call.input(0));
  for_each_row(planes, planes.dim(2) * planes.dim(3), [&](int64_t index, std::span<float> plane) {
    const auto at_channel = [&](size_t input) { return call.input(input).number(index % planes.dim(1)); };
    const auto mean = static_cast<float>(at_channel(1));
    const auto scale = static_cast<float>(at_channel(3) / std::sqrt(at_channel(2) + params.epsilon));
    const auto shift = static_cast<float>(at_channel(4));
    for (float& value : plane) value = (value - mean) * scale + shift;
  });
  return planes;
}

}  // namespace tensim::kernels
