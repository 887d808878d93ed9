// Arrays as frameworks and files hold them, and their way to and from the device's formats.
#pragma once

#include "kernels/values/formats.h"

namespace tensim::kernels {

// clang-format off
BOOST_DEFINE_FIXED_ENUM_CLASS(HostType, uint8_t,
    Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, BFloat16, Float32, Float64)
// clang-format on

int64_t element_bytes(HostType type);
inline bool is_float(HostType type) { return type >= HostType::Float16; }
std::string to_string(HostType type);  // "float32"

// Row-major, in the host's byte order. The bytes need no alignment.
struct HostArray {
  Shape shape;
  HostType type = HostType::Float32;
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;  // Keeps the bytes alive, unless the caller does.
};

// Throws an Error for an integer that does not fit. A 64-bit type's own extremes become those of `dtype`.
Values upload(const HostArray& array, DataType dtype, Rounding rounding);

// bfloat16 is widened to float32.
HostArray download(const Values& values, HostType type);

// Differs between arrays whose types, shapes or bytes do.
uint64_t fingerprint(const HostArray& array);

}  // namespace tensim::kernels
