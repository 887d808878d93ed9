#include "base/printable.h"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace tensim {
namespace {

bool is_control(char32_t character) {
  const bool reorders = (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
  return character < 0x20 || (character >= 0x7F && character <= 0x9F) || reorders;
}

}  // namespace

std::string printable(std::string_view text, bool keep_newlines) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) return std::string(text);
  using boost::locale::conv::utf_to_utf;
  std::u32string characters = utf_to_utf<char32_t>(text.data(), text.data() + text.size());
  std::ranges::replace_if(
      characters, [&](char32_t character) { return character == '\n' ? !keep_newlines : is_control(character); }, '?');
  return utf_to_utf<char>(characters);
}

}  // namespace tensim
