// A tensor's elements on the host. Each takes one 32-bit word in row-major order, whatever the device's layout.
#pragma once

#include <bit>
#include <memory>
#include <span>

#include "kernels/core/shapes.h"

namespace tensim::kernels {

// Copies share their words. Only the function that made a Values writes to it.
class Values {
 public:
  Values() = default;
  // The words are not set.
  Values(Shape shape, DataType dtype);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] DataType dtype() const { return dtype_; }
  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  // Negative counts from the end. Those beyond the rank are 1.
  [[nodiscard]] int64_t dim(int index) const;
  [[nodiscard]] bool holds_integers() const { return is_integer(dtype_); }

  // Floats, or the bits of integers.
  [[nodiscard]] const float* words() const { return words_.get(); }
  [[nodiscard]] float* words() { return words_.get(); }

  // These convert between integers and floats, where they must.
  [[nodiscard]] int64_t integer(int64_t index) const;
  [[nodiscard]] double number(int64_t index) const;
  void set_number(int64_t index, double value);

  // The same words, in another shape of the same size.
  [[nodiscard]] Values reshaped(Shape shape) const;
  // The same words, which the caller has rounded to `dtype`.
  [[nodiscard]] Values relabelled(DataType dtype) const;
  [[nodiscard]] Values copy() const;
  [[nodiscard]] bool is_shared() const { return words_.use_count() > 1; }

 private:
  Shape shape_;
  DataType dtype_ = DataType::Float32;
  int64_t size_ = 0;
  std::shared_ptr<float> words_;
};

// The word for an integer, wrapped to the type's width.
inline float integer_word(int64_t value, DataType dtype) {
  const uint32_t mask = dtype == DataType::UInt8 ? 0xFF : dtype == DataType::UInt16 ? 0xFFFF : 0xFFFFFFFF;
  return std::bit_cast<float>(static_cast<uint32_t>(value) & mask);
}

inline int64_t word_integer(float word, DataType dtype) {
  return dtype == DataType::Int32 ? int64_t{std::bit_cast<int32_t>(word)} : int64_t{std::bit_cast<uint32_t>(word)};
}

// The word for a number. For an integer type it is cut towards zero, and stops at the type's limits.
float number_word(double value, DataType dtype);

Values filled(Shape shape, DataType dtype, double value);
// Integers become float32. Floats stay as they are.
Values as_floats(const Values& values);

}  // namespace tensim::kernels
