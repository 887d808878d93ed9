// Text from a user's file, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace tensim {

// Control characters become '?', and bytes that are not UTF-8 are dropped.
std::string printable(std::string_view text, bool keep_newlines = false);

}  // namespace tensim
