#include "kernels/values/values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/values/parallel.h"

namespace tensim::kernels {

Values::Values(Shape shape, DataType dtype)
    : shape_(std::move(shape)),
      dtype_(dtype),
      size_(volume(shape_)),
      words_(std::allocator<float>().allocate(size_),
             [size = size_](float* words) { std::allocator<float>().deallocate(words, size); }) {}

int64_t Values::dim(int index) const {
  const int place = index < 0 ? index + rank() : index;
  return place >= 0 && place < rank() ? shape_[place] : 1;
}

int64_t Values::integer(int64_t index) const {
  if (holds_integers()) return word_integer(words()[index], dtype_);
  return word_integer(number_word(words()[index], DataType::Int32), DataType::Int32);
}

double Values::number(int64_t index) const {
  return holds_integers() ? static_cast<double>(word_integer(words()[index], dtype_)) : words()[index];
}

void Values::set_number(int64_t index, double value) { words()[index] = number_word(value, dtype_); }

Values Values::reshaped(Shape shape) const {
  Values view = *this;
  view.shape_ = std::move(shape);
  return view;
}

Values Values::relabelled(DataType dtype) const {
  Values view = *this;
  view.dtype_ = dtype;
  return view;
}

Values Values::copy() const {
  Values own(shape_, dtype_);
  parallel_chunks(size_,
                  [&](int64_t first, int64_t end) { std::copy(words() + first, words() + end, own.words() + first); });
  return own;
}

float number_word(double value, DataType dtype) {
  if (!is_integer(dtype)) return static_cast<float>(value);
  const auto lowest = static_cast<double>(dtype == DataType::Int32 ? INT32_MIN : 0);
  const auto highest =
      static_cast<double>(dtype == DataType::Int32 ? INT32_MAX : word_integer(integer_word(-1, dtype), dtype));
  return integer_word(std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, lowest, highest)), dtype);
}

Values filled(Shape shape, DataType dtype, double value) {
  Values values(std::move(shape), is_integer(dtype) ? dtype : DataType::Float32);
  std::fill_n(values.words(), values.size(), number_word(value, dtype));
  return values;
}

Values as_floats(const Values& values) {
  if (!values.holds_integers()) return values;
  Values floats(values.shape(), DataType::Float32);
  parallel_chunks(values.size(), [&](int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) floats.words()[index] = static_cast<float>(values.integer(index));
  });
  return floats;
}

}  // namespace tensim::kernels
