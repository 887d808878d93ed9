#include "compiler/codegen/code.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "base/printable.h"
#include "kernels/core/arguments.h"

namespace tensim::compiler::codegen {
namespace {

std::vector<std::string> spellings(const std::vector<Code>& items, std::string Code::* language) {
  std::vector<std::string> all;
  for (const Code& item : items) {
    if (!(item.*language).empty()) all.push_back(item.*language);
  }
  return all;
}

bool is_alphanumeric(char letter) { return std::isalnum(letter, std::locale::classic()); }

}  // namespace

Code both(const std::string& text) { return {text, text}; }
Code only_cpp(const std::string& text) { return {"", text}; }
Code only_python(const std::string& text) { return {text, ""}; }

Code keyword(const std::string& name, const Code& value) {
  return {value.python.empty() ? "" : name + "=" + value.python, value.cpp};
}

Code flag(bool value) { return value ? Code{"True", "true"} : Code{"False", "false"}; }

Code integer(int64_t value) {
  return {std::to_string(value),
          value == INT32_MIN ? "INT32_MIN" : fmt::format("{}{}", value, value > INT32_MAX ? "U" : "")};
}

Code real(double value) {
  const auto narrow = static_cast<float>(value);
  if (std::isnan(narrow)) return {R"(float("nan"))", "NAN"};
  if (std::isinf(narrow))
    return narrow > 0 ? Code{R"(float("inf"))", "INFINITY"} : Code{R"(-float("inf"))", "-INFINITY"};
  const auto with_point = [](const std::string& text) {
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  };
  return {with_point(fmt::format("{}", value)), with_point(fmt::format("{}", narrow)) + "F"};
}

Code number(double value, kernels::DataType dtype) {
  const kernels::Argument held = kernels::number_for(value, dtype);
  return is_integer(dtype) ? integer(*held.as<int64_t>()) : real(value);
}

Code quoted(const std::string& plain_text) { return both('"' + plain_text + '"'); }

Code list(const std::vector<Code>& items, const std::string& cpp_type) {
  return {fmt::format("[{}]", fmt::join(spellings(items, &Code::python), ", ")),
          fmt::format("{}{{{}}}", cpp_type, fmt::join(spellings(items, &Code::cpp), ", "))};
}

Code integers(std::span<const int64_t> values, const std::string& cpp_type) {
  std::vector<Code> items;
  std::ranges::transform(values, std::back_inserter(items), integer);
  return list(items, cpp_type);
}

Code name(const std::string& python, const std::string& cpp) {
  return {python, cpp.empty() ? boost::replace_all_copy(python, ".", "::") : cpp};
}

Code call(const Code& function, const std::vector<Code>& arguments) {
  std::vector<std::string> python;
  for (const bool wants_keywords : {false, true}) {
    for (const std::string& text : spellings(arguments, &Code::python)) {
      const auto end =
          std::ranges::find_if(text, [](char letter) { return !is_alphanumeric(letter) && letter != '_'; });
      if ((end != text.end() && *end == '=') == wants_keywords) python.push_back(text);
    }
  }
  std::vector<std::string> cpp = spellings(arguments, &Code::cpp);
  while (!cpp.empty() && (cpp.back() == unset().cpp || cpp.back() == "{}")) cpp.pop_back();
  return {fmt::format("{}({})", function.python, fmt::join(python, ", ")),
          fmt::format("{}({})", function.cpp, fmt::join(cpp, ", "))};
}

Code record(const Code& type, const std::vector<std::pair<std::string, Code>>& fields) {
  std::vector<Code> all;
  for (const auto& [field, value] : fields) {
    const bool is_set = value.cpp != unset().cpp && !value.cpp.empty();
    all.push_back(keyword(field, {value.python, is_set ? fmt::format(".{} = {}", field, value.cpp) : ""}));
  }
  return {call(type, all).python, list(all, type.cpp).cpp};
}

std::string identifier(std::string_view text) {
  constexpr size_t kLongest = 40;
  std::string word;
  for (const char letter : text.substr(text.size() - std::min(text.size(), kLongest))) {
    if (is_alphanumeric(letter)) {
      word += std::tolower(letter, std::locale::classic());
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.ends_with('_')) word.pop_back();
  return word.empty() || word[0] <= '9' ? "t" + word : word;
}

std::string comment_text(std::string_view text) {
  constexpr size_t kLongest = 100;
  std::string safe = tensim::printable(text.substr(0, kLongest));
  const auto is_unsafe = [](char letter) {
    const bool is_ascii = static_cast<unsigned char>(letter) < 0x80;
    return is_ascii && !is_alphanumeric(letter) &&
           std::string_view(" .,:/-+[]()").find(letter) == std::string_view::npos;
  };
  std::ranges::replace_if(safe, is_unsafe, '_');
  return safe;
}

std::string wrapped(const std::string& statement, size_t indent) {
  constexpr size_t kWidth = 120;
  constexpr size_t kHanging = 4;
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char letter : statement) {
    depth += std::ranges::count(std::string_view("([{"), letter) - std::ranges::count(std::string_view(")]}"), letter);
    // An argument is broken only if it would not fit on a line of its own.
    const bool breaks =
        letter == ' ' && pieces.back().ends_with(',') &&
        (depth == 1 || (depth > 1 && pieces.back().size() > kWidth / 2 && pieces.back().ends_with(")),")) ||
         pieces.back().size() > kWidth - 4 * kHanging);
    breaks ? static_cast<void>(pieces.emplace_back()) : pieces.back().push_back(letter);
  }
  std::string text;
  std::string line = std::string(indent, ' ') + pieces[0];
  for (const std::string& piece : std::span(pieces).subspan(1)) {
    if (line.size() + piece.size() >= kWidth)
      text += std::exchange(line, std::string(indent + kHanging - 1, ' ')) + '\n';
    line += ' ' + piece;
  }
  return text + line + '\n';
}

}  // namespace tensim::compiler::codegen
