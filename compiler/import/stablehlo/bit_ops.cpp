// Logic, shifts and counts of bits. The device keeps every signed integer in 32 bits, whatever its own width.
#include <cmath>

#include "compiler/import/stablehlo/settings.h"

namespace tensim::compiler::stablehlo {
namespace {

int width_of(Type element) { return static_cast<int>(element.getIntOrFloatBitWidth()); }

void refuse_wide_unsigned(Lowering& op) {
  if (op.element().isUnsignedInteger(64)) throw Refusal("it needs all 64 bits, and the device's integers have 32");
}

// Without the copies of its sign that a narrow integer has above it.
Value own_bits(Lowering& op, Value value) {
  const Value word = op.typecast(value, op.u32());
  const int width = width_of(element_of(value));
  return width < 32 && !element_of(value).isUnsignedInteger() ? op.apply("bitwise_and", word, std::ldexp(1, width) - 1)
                                                              : word;
}

Value shift_left(Lowering& op) {
  refuse_wide_unsigned(op);
  if (width_of(op.element()) < 64) return op.apply("logical_left_shift", op.in);
  // Shifting all the bits out is no overflow.
  const Value keeps_some = op.test("lt", op.typecast(op.in[1], op.u32()), 64);
  return op.apply("logical_left_shift", {op.where(keeps_some, op.in[0], 0), op.in[1]});
}

Value shift_right_arithmetic(Lowering& op) {
  if (!op.element().isUnsignedInteger() || width_of(op.element()) == 64) return op.apply("right_shift", op.in);
  const Value with_sign = op.convert(op.in[0], op.builder().getIntegerType(width_of(op.element())));
  return op.typecast(op.apply("right_shift", {op.typecast(with_sign, op.i32()), op.typecast(op.in[1], op.i32())}),
                     op.element());
}

// A negative number comes out 2^(64 - places) more than with its sign kept. If that does not fit, it is an overflow.
Value shift_right_64(Lowering& op) {
  const auto [value, places] = std::pair(op.in[0], op.in[1]);
  const Value keeps_some = op.test("lt", op.typecast(places, op.u32()), 64);
  const Value gains = op.apply(
      "logical_and", {op.apply("logical_and", {keeps_some, op.test("lt", value, 0)}), op.test("gt", places, 0)});
  const Value rest = op.apply("subtract", {op.scalar(places, 63), op.where(gains, places, 63)});
  const Value half = op.apply("logical_left_shift", {op.typecast(gains, op.element()), rest});
  return op.where(keeps_some, op.apply("add", {op.apply("add", {op.apply("right_shift", op.in), half}), half}), 0);
}

Value shift_right_logical(Lowering& op) {
  if (op.element().isSignlessInteger(64)) return shift_right_64(op);
  if (op.element().isUnsignedInteger() || width_of(op.element()) == 32) return op.apply("logical_right_shift", op.in);
  return op.convert(op.apply("logical_right_shift", {own_bits(op, op.in[0]), op.typecast(op.in[1], op.u32())}),
                    op.element());
}

// Sums of neighbouring fields, each twice as wide as the last.
Value count_ones(Lowering& op, Value word) {
  for (const auto [places, mask] :
       {std::pair(1, 0x5555'5555), {2, 0x3333'3333}, {4, 0x0F0F'0F0F}, {8, 0x00FF'00FF}, {16, 0xFFFF}}) {
    word = op.apply("add", {op.apply("bitwise_and", word, mask),
                            op.apply("bitwise_and", op.apply("logical_right_shift", word, places), mask)});
  }
  const Value count = op.typecast(word, op.element());
  return op.element().isSignlessInteger(64) ? op.where(op.test("lt", op.in[0], 0), op.apply("add", count, 32), count)
                                            : count;
}

Value count_leading_zeros(Lowering& op) {
  Value smeared = own_bits(op, op.in[0]);
  for (const int places : {1, 2, 4, 8, 16})
    smeared = op.apply("bitwise_or", {smeared, op.apply("logical_right_shift", smeared, places)});
  return op.apply("subtract", {op.scalar(op.in[0], width_of(op.element())), count_ones(op, smeared)});
}

Value bitcast(Lowering& op) { return checked(op.make<ttir::BitcastConvertOp>(op.result(), op.in[0])); }

}  // namespace

void add_bit_ops(RuleTable& rules) {
  for (const StringRef name : {"and", "or", "xor", "not"}) {
    rules.add(name, [name](Lowering& op) {
      if (name == "not") refuse_wide_unsigned(op);
      return op.apply(((op.element().isInteger(1) ? "logical_" : "bitwise_") + name).str(), op.in);
    });
  }
  rules.add("bitcast_convert", bitcast);
  rules.add("count_leading_zeros", count_leading_zeros);
  rules.add("popcnt", [](Lowering& op) { return count_ones(op, own_bits(op, op.in[0])); });
  rules.add("shift_left", shift_left);
  rules.add("shift_right_arithmetic", shift_right_arithmetic);
  rules.add("shift_right_logical", shift_right_logical);
}

}  // namespace tensim::compiler::stablehlo
