#include "runtime/values/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "kernels/values/strided.h"

namespace tensim::runtime {
namespace {

using kernels::HostArray;
using kernels::HostType;

// In the order of HostType. NumPy saves the bfloat16 of ml_dtypes as two raw bytes.
constexpr std::array<std::string_view, 13> kCodes = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                     "u4", "u8", "f2", "V2", "f4", "f8"};

// The text after `'key':` in the header's dictionary.
std::string_view entry(std::string_view header, std::string_view key) {
  const size_t value = header.find_first_not_of(' ', std::min(header.find(':', header.find(key)), header.size()) + 1);
  if (value == std::string_view::npos) throw Error("its header has no {}", key);
  return header.substr(value);
}

kernels::Shape parse_shape(std::string_view text) {
  constexpr size_t kLargestRank = 64;
  kernels::Shape shape;
  text = text.substr(0, text.find(')'));
  for (size_t at = text.find_first_not_of("(, "); at != std::string_view::npos; at = text.find_first_not_of(", ", at)) {
    const auto [end, error] = std::from_chars(&text[at], text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.size() > kLargestRank) throw Error("its header has no valid shape");
    at = end - text.data();
  }
  return shape;
}

// To row-major order, and to the host's order of bytes.
std::string reordered(const HostArray& array, bool column_major, bool big_endian) {
  const int64_t width = element_bytes(array.type);
  kernels::Shape strides = kernels::strides_of(array.shape);
  if (column_major) {
    strides = kernels::strides_of({array.shape.rbegin(), array.shape.rend()});
    std::ranges::reverse(strides);
  }
  std::string bytes(array.bytes.size(), '\0');
  kernels::for_each_run(array.shape, {kernels::strides_of(array.shape), strides}, [&](const kernels::Run& run) {
    for (int64_t index = 0; index < run.count; ++index) {
      char* element = &bytes[(run.first[0] + index) * width];
      std::memcpy(element, &array.bytes[(run.first[1] + index * run.step[1]) * width], width);
      if (big_endian) std::reverse(element, element + width);
    }
  });
  return bytes;
}

}  // namespace

void check_size(const HostArray& array) {
  int64_t size = element_bytes(array.type);
  bool valid = true;
  for (const int64_t dim : array.shape) valid &= dim >= 0 && !__builtin_mul_overflow(size, dim, &size);
  if (valid && size == std::ssize(array.bytes)) return;
  throw Error("it has {} bytes, which do not make [{}] of {}; it may be cut off", array.bytes.size(),
              fmt::join(array.shape, ", "), to_string(array.type));
}

HostArray parse_npy(std::string contents) {
  constexpr size_t kLengthAt = 8;
  const auto file = std::make_shared<std::string>(std::move(contents));
  if (!file->starts_with(kNpyMagic) || file->size() < kLengthAt + 4) throw Error("it is not a NumPy array");
  const size_t length_bytes = (*file)[kNpyMagic.size()] == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &(*file)[kLengthAt], length_bytes);
  const std::string_view header = std::string_view(*file).substr(kLengthAt + length_bytes, length);

  std::string_view type = entry(header, "descr").substr(1);
  type = type.substr(0, type.find_first_of("'\""));
  const auto* code = std::ranges::find(kCodes, type.substr(std::min<size_t>(1, type.size())));
  if (code == kCodes.end()) throw Error("its type is {:.20}, and only numbers and truth values are read", type);
  HostArray array{parse_shape(entry(header, "shape")), static_cast<HostType>(code - kCodes.begin()),
                  std::as_bytes(std::span(*file)).subspan(kLengthAt + length_bytes + header.size()), file};
  check_size(array);
  const bool column_major = entry(header, "fortran_order").starts_with("True");
  if ((column_major || type[0] == '>') && !array.bytes.empty()) {
    *file = reordered(array, column_major, type[0] == '>');
    array.bytes = std::as_bytes(std::span(*file));
  }
  return array;
}

std::string npy_contents(const HostArray& array) {
  constexpr int64_t kBefore = 10;
  constexpr int64_t kAlignment = 64;
  std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   kCodes.at(static_cast<size_t>(array.type)), fmt::join(array.shape, ", "),
                                   array.shape.size() == 1 ? "," : "");
  header.resize(round_up(kBefore + std::ssize(header) + 1, kAlignment) - kBefore, ' ');
  header.back() = '\n';
  std::string contents(kNpyMagic);
  contents += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  contents += header;
  return contents.append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

}  // namespace tensim::runtime
