#include "kernels/values/formats.h"

#include <algorithm>
#include <array>

#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

// The values in one row of a tile's face share an exponent.
constexpr int kBlockLength = 16;
using Block = std::array<float, kBlockLength>;

template <Rounding kRounding>
void round_to_bfloat16(const Values& from, Values& to) {
  parallel_chunks(from.size(), [&](int64_t first, int64_t end) {
    const float* in = from.words();
    float* out = to.words();
    if (in == out) {
      for (int64_t index = first; index < end; ++index) out[index] = to_bfloat16<kRounding>(out[index]);
    } else {
      for (int64_t index = first; index < end; ++index) out[index] = to_bfloat16<kRounding>(in[index]);
    }
  });
}

// Scaling by a power of two is exact, so float arithmetic can do the shifts, four or more to an instruction.
void round_block(Block& block, int magnitude_bits, Rounding rounding) {
  int32_t exponent = 0;
  for (const float value : block) exponent = std::max(exponent, std::bit_cast<int32_t>(value) & int32_t{kExponentBits});
  exponent = std::min(exponent >> 23, 254);
  if (exponent == 0) {
    block.fill(0);
    return;
  }
  // Brings the largest value's hidden bit to 1. For the largest exponent that takes a denormal.
  const float down = exponent == 254 ? 0x1p-127F : std::bit_cast<float>((254 - exponent) << 23);
  const auto up = std::bit_cast<float>(exponent << 23);
  const bool on_host = rounding == Rounding::Host;
  const int rounded_bits = on_host ? magnitude_bits : 7;
  const int dropped = 24 - rounded_bits;
  const float step = up / static_cast<float>(1 << (magnitude_bits - 1));
  for (float& value : block) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const float size = (bits & kExponentBits) == 0 ? 0 : std::bit_cast<float>(bits & ~kSignBit);
    const auto significand = static_cast<int32_t>(std::min(2.0F, size * down) * 0x1p23F);
    const int32_t half = (1 << (dropped - 1)) - (on_host ? 1 - ((significand >> dropped) & 1) : 0);
    const int32_t magnitude =
        std::min((significand + half) >> dropped, (1 << rounded_bits) - 1) >> (rounded_bits - magnitude_bits);
    const uint32_t sign = magnitude == 0 ? 0 : bits & kSignBit;
    value = std::bit_cast<float>(std::bit_cast<uint32_t>(static_cast<float>(magnitude) * step) | sign);
  }
}

void round_to_blocks(const Values& from, Values& to, int magnitude_bits, Rounding rounding) {
  const int64_t width = from.dim(-1);
  const auto round_rows = [&](int64_t first_row, int64_t end_row) {
    for (int64_t row = first_row; row < end_row; ++row) {
      for (int64_t column = 0; column < width; column += kBlockLength) {
        const int64_t count = std::min<int64_t>(kBlockLength, width - column);
        Block block{};
        std::copy_n(from.words() + row * width + column, count, block.begin());
        round_block(block, magnitude_bits, rounding);
        std::copy_n(block.begin(), count, to.words() + row * width + column);
      }
    }
  };
  parallel_chunks(from.size() / width, round_rows, width);
}

Values to_integers(const Values& values, DataType dtype) {
  Values integers(values.shape(), dtype);
  parallel_chunks(values.size(), [&](int64_t first, int64_t end) {
    for (int64_t index = first; index < end; ++index) {
      integers.words()[index] = values.holds_integers() ? integer_word(values.integer(index), dtype)
                                                        : number_word(values.words()[index], dtype);
    }
  });
  return integers;
}

}  // namespace

Values convert(Values values, DataType dtype, Rounding rounding) {
  // An op that only moves block floats may have put them in new blocks.
  if (values.dtype() == dtype && !is_block_float(dtype)) return values;
  if (is_integer(dtype)) return to_integers(values, dtype);
  values = as_floats(values);
  if (dtype == DataType::Float32 || rounding == Rounding::None) return values.relabelled(dtype);
  Values rounded = values.is_shared() ? Values(values.shape(), dtype) : values.relabelled(dtype);
  if (is_block_float(dtype)) {
    round_to_blocks(values, rounded, dtype == DataType::Bfp8 ? 7 : 3, rounding);
  } else if (rounding == Rounding::Host) {
    round_to_bfloat16<Rounding::Host>(values, rounded);
  } else {
    round_to_bfloat16<Rounding::Packer>(values, rounded);
  }
  return rounded;
}

}  // namespace tensim::kernels
