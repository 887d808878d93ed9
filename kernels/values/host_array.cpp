#include "kernels/values/host_array.h"

#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

struct Bfloat16 {
  uint16_t bits = 0;
  Bfloat16() = default;
  explicit Bfloat16(float value) : bits(std::bit_cast<uint32_t>(to_bfloat16<Rounding::Host>(value)) >> 16) {}
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

// Calls `visit` with a value of the C++ type. Truth values are read as bytes, since a file's may be neither 0 nor 1.
template <typename Visit>
auto with_type(HostType type, Visit visit) {
  // clang-format off
  switch (type) {
    case HostType::Int8: return visit(int8_t{});
    case HostType::Int16: return visit(int16_t{});
    case HostType::Int32: return visit(int32_t{});
    case HostType::Int64: return visit(int64_t{});
    case HostType::Bool:
    case HostType::UInt8: return visit(uint8_t{});
    case HostType::UInt16: return visit(uint16_t{});
    case HostType::UInt32: return visit(uint32_t{});
    case HostType::UInt64: return visit(uint64_t{});
    case HostType::Float16: return visit(_Float16{});
    case HostType::BFloat16: return visit(Bfloat16{});
    case HostType::Float32: return visit(float{});
    default: return visit(double{});
  }
  // clang-format on
}

template <typename T>
float fitted(T value, DataType dtype) {
  const float word = number_word(static_cast<double>(value), dtype);
  const bool is_extreme = sizeof(T) == 8 && std::abs(static_cast<double>(value)) >= 0x1p63;
  if (is_extreme || static_cast<double>(word_integer(word, dtype)) == static_cast<double>(value)) return word;
  throw Error("holds {}, which does not fit the device's {}", value, to_string(dtype));
}

template <typename T>
Values read_all(const HostArray& array, DataType dtype) {
  const bool exact = std::is_integral_v<T> && is_integer(dtype);
  Values values(array.shape, exact ? dtype : array.type == HostType::BFloat16 ? DataType::BFloat16 : DataType::Float32);
  parallel_chunks(values.size(), [&](int64_t first, int64_t end) {
    const std::byte* bytes = array.bytes.data();
    float* words = values.words();
    for (int64_t index = first; index < end; ++index) {
      T value;
      std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
      if constexpr (std::is_integral_v<T>) {
        if (array.type == HostType::Bool) value = value != 0;
        words[index] = exact ? fitted(value, dtype) : static_cast<float>(value);
      } else {
        words[index] = static_cast<float>(value);
      }
    }
  });
  return values;
}

template <typename T>
HostArray write_all(const Values& values, HostType type) {
  const auto elements = std::make_shared<std::vector<T>>(values.size());
  parallel_chunks(values.size(), [&](int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) {
      if constexpr (std::is_integral_v<T>) {
        (*elements)[index] = static_cast<T>(type == HostType::Bool ? values.number(index) != 0 : values.integer(index));
      } else {
        (*elements)[index] = static_cast<T>(values.words()[index]);
      }
    }
  });
  return {values.shape(), type, std::as_bytes(std::span(*elements)), elements};
}

}  // namespace

int64_t element_bytes(HostType type) {
  return with_type(type, [](auto element) -> int64_t { return sizeof element; });
}

std::string to_string(HostType type) {
  std::string name = boost::describe::enum_to_string(type, "");
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

Values upload(const HostArray& array, DataType dtype, Rounding rounding) {
  return convert(with_type(array.type, [&]<typename T>(T) { return read_all<T>(array, dtype); }), dtype, rounding);
}

HostArray download(const Values& values, HostType type) {
  if (type == HostType::BFloat16) type = HostType::Float32;
  return with_type(type,
                   [&]<typename T>(T) { return write_all<T>(is_float(type) ? as_floats(values) : values, type); });
}

uint64_t fingerprint(const HostArray& array) {
  constexpr int64_t kPiece = 1 << 18;
  std::vector<uint64_t> pieces(ceil_div(std::ssize(array.bytes), kPiece));
  parallel_for(std::ssize(pieces), [&](int64_t index) {
    const std::span<const std::byte> rest = array.bytes.subspan(index * kPiece);
    pieces[index] = XXH3_64bits(rest.data(), std::min(std::ssize(rest), kPiece));
  });
  pieces.insert(pieces.end(), array.shape.begin(), array.shape.end());
  return XXH3_64bits_withSeed(pieces.data(), pieces.size() * sizeof(uint64_t), static_cast<uint64_t>(array.type));
}

}  // namespace tensim::kernels
