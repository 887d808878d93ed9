// The device's number formats, and how a float32 is rounded to each. Sources: the Tensix ISA documentation
// (FloatBitPatterns, Packers/FormatConversion) and tt-metal's blockfloat_common.cpp.
#pragma once

#include "kernels/values/values.h"

namespace tensim::kernels {

enum class Rounding : uint8_t {
  None,    // Floats keep all their bits, whatever their format.
  Host,    // As TTNN converts before an upload: to nearest, with ties to even.
  Packer,  // As the device writes a result: ties away from zero, denormals to zero, and bfp4 cut from bfp8.
};

inline constexpr uint32_t kSignBit = 0x8000'0000;
inline constexpr uint32_t kExponentBits = 0x7F80'0000;

// Keeps the top `bits` of the mantissa, and drops the rest.
inline float truncated(float value, int bits) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & (~0U << (23 - bits)));
}

template <Rounding kRounding>
inline float to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t half = kRounding == Rounding::Host ? 0x7FFF + ((bits >> 16) & 1) : 0x8000;
  const uint32_t kept = kRounding == Rounding::Packer && (bits & kExponentBits) == 0 ? kSignBit : 0xFFFF'0000;
  const bool is_nan = static_cast<int32_t>(bits & ~kSignBit) > static_cast<int32_t>(kExponentBits);
  return std::bit_cast<float>(is_nan ? 0x7FC0'0000 : (bits + half) & kept);
}

// The values in another format. Floats become integers by dropping their fractions, and integers wrap.
Values convert(Values values, DataType dtype, Rounding rounding);

}  // namespace tensim::kernels
