// The number formats and the multiplier, against the rules in the Tensix ISA documentation.
#include "kernels/values/formats.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "kernels/values/product.h"

namespace tensim::kernels {
namespace {

using ::testing::ElementsAre;

std::vector<float> rounded(const std::vector<float>& row, DataType dtype, Rounding rounding) {
  Values values({std::ssize(row)}, DataType::Float32);
  std::ranges::copy(row, values.words());
  values = convert(values, dtype, rounding);
  return {values.words(), values.words() + values.size()};
}

// The host's steps, on the bits: align to the shared exponent, round to even, and clamp.
float encoded_on_host(float value, int shared_exponent, int bits) {
  const auto word = std::bit_cast<uint32_t>(value);
  const int exponent = static_cast<int>(word >> 23) & 0xFF;
  if (exponent == 0 || shared_exponent - exponent > 24) return 0;
  const uint32_t significand = ((word & 0x7F'FFFF) | 0x80'0000) >> (shared_exponent - exponent);
  const double magnitude = std::min(std::nearbyint(std::ldexp(significand, bits - 24)), std::ldexp(1, bits) - 1);
  return static_cast<float>(std::copysign(std::ldexp(magnitude, shared_exponent - 127 - (bits - 1)), value));
}

float product(const std::vector<float>& left, const std::vector<float>& right, const Multiplier& multiplier) {
  float sum = 0;
  multiply({left.data(), 1, std::ssize(left), std::ssize(left)}, {right.data(), std::ssize(right), 1, 1}, &sum, 1,
           multiplier);
  return sum;
}

// Few rows take another way than many. Small whole numbers keep every sum exact, so the two must agree.
TEST(Product, ARowIsTheSameAloneAsAmongMany) {
  constexpr int64_t kRows = 40;
  constexpr int64_t kSide = 37;
  std::vector<float> left(kRows * kSide);
  std::vector<float> right(kSide * kSide);
  for (size_t index = 0; index < left.size(); ++index) left[index] = static_cast<float>(index * 389 % 1021) - 510;
  for (size_t index = 0; index < right.size(); ++index) right[index] = static_cast<float>(index * 211 % 509) - 254;
  const Matrix a{left.data(), kRows, kSide, kSide};
  const Matrix square{right.data(), kSide, kSide, kSide};
  for (const Matrix& b : {square, square.transposed()}) {
    for (const auto fidelity : {MathFidelity::LoFi, MathFidelity::HiFi2, MathFidelity::HiFi3, MathFidelity::HiFi4}) {
      std::vector<float> many(kRows * kSide);
      std::vector<float> few(3 * kSide, 1);
      multiply(a, b, many.data(), kSide, {fidelity});
      multiply(a.block(0, 3, 0, kSide), b, few.data(), kSide, {fidelity});
      many.resize(few.size());
      EXPECT_EQ(few, many);
    }
  }
}

TEST(Bfloat16, TiesGoToEvenOnTheHostAndAwayFromZeroInThePacker) {
  const std::vector<float> ties = {1 + 0x1p-8F, 1 + 0x3p-8F, -1 - 0x1p-8F};
  EXPECT_THAT(rounded(ties, DataType::BFloat16, Rounding::Host), ElementsAre(1, 1 + 0x1p-6F, -1));
  EXPECT_THAT(rounded(ties, DataType::BFloat16, Rounding::Packer), ElementsAre(1 + 0x1p-7F, 1 + 0x1p-6F, -1 - 0x1p-7F));
}

TEST(Bfloat16, ThePackerFlushesDenormals) {
  EXPECT_THAT(rounded({0x1p-130F, INFINITY, NAN}, DataType::BFloat16, Rounding::Packer),
              ElementsAre(0, INFINITY, ::testing::IsNan()));
}

TEST(BlockFloat, SharesTheLargestExponentOfSixteenValues) {
  std::vector<float> row(17, 0.3F);
  row[0] = 1;
  EXPECT_EQ(rounded(row, DataType::Bfp8, Rounding::Host)[15], 19.0F / 64);
  EXPECT_EQ(rounded(row, DataType::Bfp4, Rounding::Host)[15], 0.25F);
  EXPECT_EQ(rounded(row, DataType::Bfp8, Rounding::Host)[16], 77.0F / 256);
}

TEST(BlockFloat, ClampsInPlaceOfRaisingTheExponentAndHasNoNegativeZero) {
  const std::vector<float> row = rounded({1.999F, -0.001F}, DataType::Bfp8, Rounding::Host);
  EXPECT_EQ(row[0], 127.0F / 64);
  EXPECT_EQ(std::bit_cast<uint32_t>(row[1]), 0);
}

TEST(BlockFloat, ThePackerRoundsTiesAwayAndCutsBfp4) {
  EXPECT_THAT(rounded({1, 2.5F / 64}, DataType::Bfp8, Rounding::Host), ElementsAre(1, 2.0F / 64));
  EXPECT_THAT(rounded({1, 2.5F / 64}, DataType::Bfp8, Rounding::Packer), ElementsAre(1, 3.0F / 64));
  EXPECT_THAT(rounded({1, 0.45F}, DataType::Bfp4, Rounding::Host), ElementsAre(1, 0.5F));
  EXPECT_THAT(rounded({1, 0.45F}, DataType::Bfp4, Rounding::Packer), ElementsAre(1, 0.25F));
}

TEST(BlockFloat, MatchesTheHostsBitsOnRandomBlocks) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const int base = 8 + static_cast<int>(random() % 217);
    std::vector<float> row(16);
    int shared = 0;
    for (float& value : row) {
      const int exponent = base + static_cast<int>(random() % (trial % 2 == 0 ? 4 : 31));
      // Few mantissa bits make ties common.
      const auto bits = static_cast<uint32_t>(random()) & (trial % 3 == 0 ? 0x807F'0000 : 0x807F'FFFF);
      value = std::bit_cast<float>(bits | static_cast<uint32_t>(exponent) << 23);
      shared = std::max(shared, exponent);
    }
    for (const auto& [dtype, bits] : {std::pair(DataType::Bfp8, 7), std::pair(DataType::Bfp4, 3)}) {
      const std::vector<float> result = rounded(row, dtype, Rounding::Host);
      for (size_t index = 0; index < row.size(); ++index)
        ASSERT_EQ(result[index], encoded_on_host(row[index], shared, bits));
    }
  }
}

TEST(Multiplier, EachPhaseAddsOnePartialProduct) {
  const float left_top = 1 + 0x1p-6F;
  const float left_rest = 0x1p-7F + 0x1p-10F;
  const float right_top = 1 + 0x1p-4F;
  const float right_rest = 0x1p-5F + 0x1p-9F;
  // The left operand's eleventh mantissa bit is never used, nor the right one's tenth.
  const std::vector<float> left = {left_top + left_rest + 0x1p-11F};
  const std::vector<float> right = {right_top + right_rest + 0x1p-10F};
  float expected = left_top * right_top;
  EXPECT_EQ(product(left, right, {MathFidelity::LoFi}), expected);
  EXPECT_EQ(product(left, right, {MathFidelity::HiFi2}), expected += left_top * right_rest);
  EXPECT_EQ(product(left, right, {MathFidelity::HiFi3}), expected += left_rest * right_top);
  EXPECT_EQ(product(left, right, {MathFidelity::HiFi4}), expected += left_rest * right_rest);
}

TEST(Multiplier, ANarrowDstLosesWhatIsSmallBesideItsSum) {
  // After the first face each adds 16 / 32, which is under half of bfloat16's step of 2 at 256.
  std::vector<float> left(1024, 1.0F / 32);
  std::fill_n(left.begin(), 16, 16);
  const std::vector<float> ones(1024, 1);
  EXPECT_EQ(product(left, ones, {MathFidelity::HiFi4}), 256 + 1008.0F / 32);
  EXPECT_EQ(product(left, ones, {MathFidelity::HiFi4, false}), 256);
  // A Dst that is spilled to L1 starts again from zero, so only the first block is lost.
  EXPECT_EQ(product(left, ones, {MathFidelity::HiFi4, false, 256}), 256 + 3 * 8);
}

}  // namespace
}  // namespace tensim::kernels
