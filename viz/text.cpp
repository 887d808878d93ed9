#include "viz/text.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>

namespace tensim::viz {
namespace {

std::u32string decode(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char32_t>(text.data(), text.data() + text.size());
}
std::string encode(const std::u32string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

bool is_control(char32_t character) {
  const bool reorders = (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
  return character < 0x20 || (character >= 0x7F && character <= 0x9F) || reorders;
}

// Three significant digits, in the largest unit that leaves one before the point.
std::string scaled(double value, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) >= 999.5; ++unit) value /= 1000;
  const int decimals = unit == 0 || std::abs(value) >= 99.95 ? 0 : std::abs(value) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units.at(unit));
}

}  // namespace

std::string printable(std::string_view text, bool keep_newlines) {
  std::u32string characters = decode(text);
  std::ranges::replace_if(
      characters, [&](char32_t character) { return character == '\n' ? !keep_newlines : is_control(character); }, '?');
  return encode(characters);
}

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

size_t text_width(std::string_view text) { return decode(text).size(); }

std::string shorten(std::string_view text, size_t width, Cut cut) {
  const std::u32string characters = decode(text);
  if (characters.size() <= width) return std::string(text);
  const size_t kept = std::max<size_t>(width, 2) - 2;
  return cut == Cut::End ? encode(characters.substr(0, kept)) + ".."
                         : ".." + encode(characters.substr(characters.size() - kept));
}

std::string paragraph(std::string_view text, size_t width, size_t indent) {
  const std::u32string characters = decode(printable(text));
  std::u32string_view rest = characters;
  std::u32string lines;
  for (size_t room = width; rest.size() > room; room = width - indent) {
    const size_t space = rest.rfind(' ', room);
    const bool breaks_word = space == std::u32string_view::npos || space <= indent;
    lines.append(rest.substr(0, breaks_word ? room : space)).append(U"\n").append(indent, ' ');
    rest.remove_prefix(breaks_word ? room : space + 1);
  }
  return encode(lines.append(rest)) + '\n';
}

std::string duration_text(double ns) { return scaled(ns, {"ns", "us", "ms", "s"}); }
std::string size_text(Bytes size) { return scaled(static_cast<double>(size.count), {"B", "kB", "MB", "GB"}); }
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
