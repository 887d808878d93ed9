#include "runtime/model/open_graph.h"

#include <boost/safe_numerics/safe_integer.hpp>
#include <charconv>

namespace tensim::runtime {
namespace {

using Checked = boost::safe_numerics::safe<int64_t>;

// As in Python, it rounds down.
int64_t floor_quotient(Checked a, Checked b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

int64_t evaluate_size(const nlohmann::json& expression, const GivenSizes& sizes) {
  using Operator = int64_t (*)(Checked, Checked);
  static const std::map<std::string, Operator> kOperators = {
      {"+", [](Checked a, Checked b) -> int64_t { return a + b; }},
      {"*", [](Checked a, Checked b) -> int64_t { return a * b; }},
      {"//", floor_quotient},
      {"%", [](Checked a, Checked b) -> int64_t { return a - b * floor_quotient(a, b); }},
      {"min", [](Checked a, Checked b) -> int64_t { return std::min(a, b); }},
      {"max", [](Checked a, Checked b) -> int64_t { return std::max(a, b); }},
      {"==", [](Checked a, Checked b) -> int64_t { return a == b ? 1 : 0; }},
      {"<", [](Checked a, Checked b) -> int64_t { return a < b ? 1 : 0; }}};
  if (expression.is_string()) return sizes.at(expression.get<std::string>());
  if (!expression.is_array()) return expression.get<int64_t>();
  const Operator apply = kOperators.at(expression.at(0).get<std::string>());
  int64_t result = evaluate_size(expression.at(1), sizes);
  for (size_t place = 2; place < expression.size(); ++place)
    result = apply(result, evaluate_size(expression[place], sizes));
  return result;
}

// Each size's number stands between two marks.
std::string filled(std::string_view text, const std::vector<std::string>& sizes) {
  constexpr char kMark = '\x01';
  std::string result;
  result.reserve(text.size());
  for (size_t mark = 0; (mark = text.find(kMark)) != std::string_view::npos;) {
    size_t number = SIZE_MAX;
    const char* end = std::from_chars(text.data() + mark + 1, text.data() + text.size(), number).ptr;
    result.append(text.substr(0, mark)).append(sizes.at(number));
    text = text.substr(end + 1 - text.data());
  }
  return result.append(text);
}

}  // namespace

std::optional<std::string> with_sizes(const nlohmann::json& graph, GivenSizes given) {
  const auto defaults = graph.at("defaults").get<GivenSizes>();
  given.insert(defaults.begin(), defaults.end());
  if (given.size() > defaults.size()) return std::nullopt;
  try {
    for (const nlohmann::json& assumption : graph.at("assumptions")) {
      if (evaluate_size(assumption, given) == 0) return std::nullopt;
    }
    std::vector<std::string> sizes;
    for (const nlohmann::json& size : graph.at("sizes")) sizes.push_back(std::to_string(evaluate_size(size, given)));
    return filled(graph.at("text").get_ref<const std::string&>(), sizes);
  } catch (const std::system_error&) {
    // A size has overflowed, or divides by zero.
    return std::nullopt;
  }
}

}  // namespace tensim::runtime
