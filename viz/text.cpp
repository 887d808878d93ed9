#include "viz/text.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwchar>

namespace tensim::viz {
namespace {

std::u32string decode(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
}
std::string encode(const std::u32string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

size_t columns_of(std::u32string_view characters) {
  // wcwidth follows the thread's locale, and the text is UTF-8 whatever the user's is.
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const before = uselocale(unicode);
  size_t columns = 0;
  for (const char32_t character : characters) columns += std::abs(wcwidth(static_cast<wchar_t>(character)));
  uselocale(before);
  return columns;
}

// How many of these characters fit.
size_t fitting(const auto& characters, size_t width) {
  size_t count = 0;
  size_t used = 0;
  for (const char32_t character : characters) {
    used += columns_of({&character, 1});
    if (used > width) break;
    ++count;
  }
  return count;
}

}  // namespace

std::string csv_cell(std::string_view given) {
  std::string text = printable(given);
  const size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos)
    text.insert(0, "'");
  return text.find_first_of(",\";") == std::string::npos ? text
                                                         : '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string xml_text(std::string_view given) {
  std::string text = printable(given);
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"), std::pair("\"", "&quot;")})
    boost::replace_all(text, from, to);
  return text;
}

std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  text.erase(std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), text.end());
  return text;
}

std::string svg_page(size_t width, size_t height, const std::string& body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="13">)"
      "\n"
      R"(<rect width="100%" height="100%" fill="white"/>)"
      "\n{}</svg>\n",
      width, height, body);
}

size_t text_width(std::string_view text) { return columns_of(decode(text)); }

std::string shorten(std::string_view text, size_t width, Cut cut) {
  const std::u32string characters = decode(text);
  if (columns_of(characters) <= width) return std::string(text);
  const size_t room = std::max<size_t>(width, 2) - 2;
  if (cut == Cut::End) return encode(characters.substr(0, fitting(characters, room))) + "..";
  return ".." + encode(characters.substr(characters.size() -
                                         fitting(std::u32string(characters.rbegin(), characters.rend()), room)));
}

std::string paragraph(std::string_view text, size_t width, size_t indent) {
  const std::u32string characters = decode(printable(text));
  std::u32string_view rest = characters;
  std::u32string lines;
  const auto next_line = [&](size_t columns) { return std::max<size_t>(fitting(rest, columns), 1); };
  for (size_t room = next_line(width); rest.size() > room; room = next_line(width - indent)) {
    const size_t space = rest.rfind(' ', room);
    const bool breaks_word = space == std::u32string_view::npos || space <= indent;
    lines.append(rest.substr(0, breaks_word ? room : space)).append(U"\n").append(indent, ' ');
    rest.remove_prefix(breaks_word ? room : space + 1);
  }
  return encode(lines.append(rest)) + '\n';
}

std::string count_text(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }
std::string count_text(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}
std::string rate_text(double per_second) {
  return per_second >= 100 ? count_text(std::llround(per_second)) : fmt::format("{:.3g}", per_second);
}

std::string share_text(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string error_text(std::optional<double> error, bool with_sign) {
  if (!error) return "-";
  return with_sign ? fmt::format("{:+.1f}%", 100 * *error) : fmt::format("{:.1f}%", 100 * *error);
}

size_t terminal_width() {
  constexpr int64_t kNarrowest = 80;
  constexpr int64_t kWidest = 140;
  winsize window{};
  const char* variable = std::getenv("COLUMNS");
  int64_t columns = variable ? std::strtol(variable, nullptr, 10) : 0;
  if (columns <= 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) columns = window.ws_col;
  return columns <= 0 ? 100 : std::clamp(columns, kNarrowest, kWidest);
}

}  // namespace tensim::viz
