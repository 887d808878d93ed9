#include "kernels/eltwise/binary/recipes.h"

#include <map>

#include "base/error.h"
#include "kernels/core/costs.h"

namespace tensim::kernels {

void BinaryRecipe::apply_to(Binary& params) const {
  params.function = function;
  if (on_a) params.on_a.push_back({*on_a});
  if (on_b) params.on_b.push_back({*on_b});
  if (on_output) params.on_output.insert(params.on_output.begin(), {*on_output});
}

const BinaryRecipe& binary_recipe(std::string_view op_type) {
  using enum BinaryFunction;
  using Step = UnaryFunction;
  // clang-format off
  static const std::map<std::string_view, BinaryRecipe> kRecipes = {
      {"ADD", {Add}}, {"SUB", {Subtract}}, {"RSUB", {Subtract}}, {"MUL", {Multiply}}, {"DIV", {Divide}},
      {"DIV_FAST", {Divide}}, {"DIV_FLOOR", {FloorDivide}}, {"DIV_TRUNC", {Divide}},
      {"POWER", {Power}}, {"REMAINDER", {Remainder}}, {"FMOD", {Fmod}}, {"MAXIMUM", {Maximum}},
      {"MINIMUM", {Minimum}}, {"ATAN2", {Atan2}}, {"EQ", {Equal}}, {"NE", {NotEqual}}, {"LT", {Less}},
      {"LE", {LessEqual}}, {"LTE", {LessEqual}}, {"GT", {Greater}}, {"GE", {GreaterEqual}}, {"GTE", {GreaterEqual}},
      {"LOGICAL_AND", {LogicalAnd}}, {"LOGICAL_OR", {LogicalOr}}, {"LOGICAL_XOR", {LogicalXor}},
      {"BITWISE_AND", {BitwiseAnd}}, {"BITWISE_OR", {BitwiseOr}}, {"BITWISE_XOR", {BitwiseXor}},
      {"LEFT_SHIFT", {ShiftLeft}}, {"RIGHT_SHIFT", {ShiftRight}}, {"LOGICAL_RIGHT_SHIFT", {ShiftRight}},
      {"WHERE_TST", {WhereScalar}}, {"WHERE_TTS", {WhereScalar}}, {"LOGADDEXP", {Logaddexp}},
      {"LOGADDEXP2", {Logaddexp2}}, {"XLOGY", {Xlogy}}, {"GCD", {Gcd}}, {"LCM", {Lcm}}, {"ISCLOSE", {IsClose}},
      {"NEXTAFTER", {NextAfter}}, {"QUANT", {Quantize}}, {"DEQUANT", {Dequantize}}, {"REQUANT", {Requantize}},
      {"SQUARED_DIFFERENCE", {Subtract, Step::Square}}, {"BIAS_GELU", {Add, Step::Gelu}},
      {"HYPOT", {Add, Step::Sqrt, Step::Square, Step::Square}}, {"LDEXP", {Multiply, {}, {}, Step::Exp2}},
      {"ADDALPHA", {Add, {}, {}, Step::MultiplyScalar}}, {"SUBALPHA", {Subtract, {}, {}, Step::MultiplyScalar}}};
  // clang-format on
  const auto found = kRecipes.find(op_type);
  if (found == kRecipes.end()) throw Error("the binary function {:.40} is not modelled", op_type);
  return found->second;
}

std::string sfpu_name(BinaryFunction function) {
  using enum BinaryFunction;
  // clang-format off
  switch (function) {
    case WhereScalar: return "binary_where";
    case LogicalAnd: case LogicalOr: case LogicalXor: return "binary_logical";
    case BitwiseAnd: case BitwiseOr: case BitwiseXor: case ShiftLeft: case ShiftRight: return "binary_bitwise";
    case Equal: case NotEqual: case Less: case LessEqual: case Greater: case GreaterEqual: return "binary_compare";
    default: return "binary_" + to_string(function);
  }
  // clang-format on
}

}  // namespace tensim::kernels
