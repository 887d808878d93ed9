#include "kernels/normalization/row_values.h"

#include <cmath>
#include <numeric>

namespace tensim::kernels {

Values own_floats(const Values& values) { return as_floats(values).copy().relabelled(DataType::Float32); }

void change_rows(Values& values, int64_t width,
                 const std::function<void(int64_t index, std::span<float> row)>& change) {
  for_each_row(values, width,
               [&](int64_t row) { change(row, {values.words() + row * width, static_cast<size_t>(width)}); });
}

void normalize_row(std::span<float> row, bool centred, double epsilon) {
  const auto count = static_cast<double>(row.size());
  const double mean = centred ? std::reduce(row.begin(), row.end(), 0.0) / count : 0;
  const double squares = std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(),
                                               [mean](double x) { return (x - mean) * (x - mean); });
  const double scale = 1 / std::sqrt(squares / count + epsilon);
  for (float& value : row) value = static_cast<float>((value - mean) * scale);
}

void scale_and_shift(Values& values, const Values* weight, const Values* bias) {
  const Values scales = weight != nullptr ? as_floats(*weight) : filled({values.dim(-1)}, DataType::Float32, 1);
  const Values shifts = bias != nullptr ? as_floats(*bias) : filled({values.dim(-1)}, DataType::Float32, 0);
  change_rows(values, values.dim(-1), [&](int64_t /*index*/, std::span<float> row) {
    const float* scale = scales.words();
    const float* shift = shifts.words();
    for (size_t column = 0; column < row.size(); ++column) row[column] = row[column] * scale[column] + shift[column];
  });
}

}  // namespace tensim::kernels
