#include "kernels/core/costs.h"

#include <bit>
#include <map>
#include <memory>

#include "base/error.h"
#include "kernels/core/cost_reads.h"
#include "kernels/core/description.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

thread_local std::set<const Cycles*>* reads = nullptr;

Cycles look_up(const sim::CostTable& table, std::string_view name) {
  const auto entry = table.find(name);
  if (entry == table.end()) throw Error("the board gives no cost for '{}'", name);
  if (reads != nullptr) reads->insert(&entry->second);
  return entry->second;
}

// The sums and products with a number are one kernel.
std::string cost_name(UnaryFunction function) {
  using enum UnaryFunction;
  const bool is_arithmetic = is_among(function, {AddScalar, SubtractScalar, MultiplyScalar, DivideScalar, Rsub});
  return to_string(is_arithmetic ? ArithmeticScalar : function);
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string snake;
  for (const char letter : name) {
    if (std::isupper(letter) != 0 && !snake.empty()) snake += '_';
    snake += static_cast<char>(std::tolower(letter));
  }
  return snake;
}

std::set<const Cycles*> costs_read_by(const std::function<void()>& work) {
  std::set<const Cycles*> found;
  const std::unique_ptr<std::set<const Cycles*>, decltype([](auto*) { reads = nullptr; })> recording(reads = &found);
  work();
  return found;
}

Cycles step_cost(const sim::Board& board, std::string_view step) { return look_up(board.steps, step); }

Cycles interleaved_address_cost(const sim::Board& board, int64_t banks) {
  const bool divides = !std::has_single_bit(static_cast<uint64_t>(banks));
  return step_cost(board, "page_address") + (divides ? step_cost(board, "bank_division") : Cycles());
}

Cycles fill_cost(const sim::Board& board, Bytes size) { return step_cost(board, "l1_store") * ceil_div(size.count, 4); }

std::optional<std::string_view> borrowed_sfpu_cost(const sim::Board& board, std::string_view function) {
  // Each with one that takes similar steps.
  // clang-format off
  static const std::map<std::string_view, std::string_view> kSimilar = {
      {"asinh", "log1p"}, {"acosh", "log1p"}, {"atanh", "log1p"}, {"sinh", "expm1"}, {"cosh", "expm1"},
      {"log2", "log"}, {"log10", "log"}, {"erfinv", "erf"}, {"log_sigmoid", "softplus"}, {"softsign", "reciprocal"}, {"selu", "elu"},
      {"celu", "elu"}, {"frac", "floor"}, {"trunc", "floor"}, {"signbit", "sign"}, {"prelu", "leaky_relu"},
      {"relu_max", "relu6"}, {"relu_min", "relu6"}, {"hardtanh", "clamp"}, {"mask", "binary_where"},
      {"mask_posinf", "binary_where"}, {"floor_divide", "binary_divide"}, {"binary_fmod", "binary_remainder"},
      {"floor_divide_scalar", "arithmetic_scalar"}, {"remainder_scalar", "arithmetic_scalar"},
      {"eqz", "compare_scalar"}, {"nez", "compare_scalar"}, {"gtz", "compare_scalar"}, {"ltz", "compare_scalar"},
      {"gez", "compare_scalar"}, {"lez", "compare_scalar"}, {"equal_scalar", "compare_scalar"},
      {"not_equal_scalar", "compare_scalar"}, {"greater_scalar", "compare_scalar"}, {"less_scalar", "compare_scalar"},
      {"greater_equal_scalar", "compare_scalar"}, {"less_equal_scalar", "compare_scalar"},
      {"is_inf", "is_finite"}, {"is_pos_inf", "is_finite"}, {"is_neg_inf", "is_finite"}, {"is_nan", "is_finite"},
      {"rdiv", "reciprocal"},
      {"mac_scalars", "ternary_mac"}, {"rpow", "power"}, {"power_iterative", "square"},
      {"power_integer", "binary_multiply"}, {"maximum", "clamp"}, {"minimum", "clamp"}, {"remainder", "floor"},
      {"fmod", "floor"}, {"bitwise_and", "bitwise_not"}, {"bitwise_or", "bitwise_not"}, {"bitwise_xor", "bitwise_not"},
      {"shift_left", "bitwise_not"}, {"shift_right", "bitwise_not"}, {"abs_int32", "abs"}, {"xielu", "elu"},
      {"hardmish", "hardswish"}, {"hardshrink", "clamp"}, {"softshrink", "clamp"}, {"threshold", "clamp"},
      {"tanhshrink", "tanh"}, {"softcap", "tanh"}, {"heaviside", "sign"}, {"logit", "atanh"}, {"i0", "erf"},
      {"i1", "asinh"}, {"lgamma", "asinh"}, {"digamma", "asinh"}, {"polygamma", "digamma"}, {"dropout", "clamp"},
      {"alt_complex_rotate90", "neg"}, {"binary_floor_divide", "binary_divide"}, {"binary_logaddexp", "softplus"},
      {"binary_logaddexp2", "softplus"}, {"binary_xlogy", "log"}, {"binary_gcd", "binary_power"},
      {"binary_lcm", "binary_power"}, {"binary_is_close", "binary_logical"}, {"binary_next_after", "binary_compare"},
      {"binary_quantize", "binary_add"}, {"binary_dequantize", "binary_add"}, {"binary_requantize", "binary_add"},
      {"ternary_addcmul", "binary_multiply"}, {"ternary_mac", "binary_multiply"}, {"ternary_lerp", "binary_multiply"},
      {"ternary_addcdiv", "binary_divide"}, {"ternary_snake_beta", "binary_atan2"}};
  // clang-format on
  const auto similar = kSimilar.find(function);
  if (similar == kSimilar.end() || board.sfpu.contains(function)) return std::nullopt;
  return borrowed_sfpu_cost(board, similar->second).value_or(similar->second);
}

std::string borrowed_costs(std::string_view function, const sim::Board& board) {
  const std::optional<std::string_view> similar = borrowed_sfpu_cost(board, function);
  return similar ? fmt::format("{} has no cost on this board, and is timed as {}", function, *similar) : "";
}

std::string borrowed_costs(std::span<const Activation> chain, const sim::Board& board) {
  std::string text;
  for (const Activation& step : chain) add_approximation(text, borrowed_costs(cost_name(step.function), board));
  return text;
}

Cycles sfpu_cost(const sim::Board& board, std::string_view function) {
  if (board.sfpu.contains(function)) return look_up(board.sfpu, function);
  return look_up(board.sfpu, borrowed_sfpu_cost(board, function).value_or(function));
}

Cycles sfpu_cost(const sim::Board& board, UnaryFunction function, bool approximate, bool fp32_dst) {
  const std::string name = cost_name(function);
  const std::string form = name + (approximate ? "_approximate" : fp32_dst ? "_fp32" : "");
  return sfpu_cost(board, board.sfpu.contains(form) ? form : name);
}

Cycles sfpu_cost(const sim::Board& board, std::span<const Activation> chain, bool fp32_dst) {
  Cycles total;
  for (const Activation& step : chain) total += sfpu_cost(board, step.function, step.approximate, fp32_dst);
  return total;
}

Cycles fused_activation_cost(const sim::Board& board, std::span<const Activation> chain) {
  return chain.size() == 1 && chain[0].function == UnaryFunction::Relu ? Cycles() : sfpu_cost(board, chain);
}

Cycles fused_activation_cost(const sim::Board& board, const std::optional<Activation>& activation) {
  return activation ? fused_activation_cost(board, std::span(&*activation, 1)) : Cycles();
}

std::string to_string(UnaryFunction function) { return snake_case(boost::describe::enum_to_string(function, "")); }
std::string to_string(BinaryFunction function) { return snake_case(boost::describe::enum_to_string(function, "")); }

}  // namespace tensim::kernels
