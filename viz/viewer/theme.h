// The viewer's fonts, greys and spacing.
#pragma once

#include <string_view>

#include "viz/palette.h"

struct ImFont;

namespace tensim::viz {

inline constexpr Colour kBackground{0x16181D};
inline constexpr Colour kSurface{0x20232A};
inline constexpr Colour kRaised{0x2E323C};
inline constexpr Colour kRule{0x484E5B};
inline constexpr Colour kMuted{0x9BA3B2};
inline constexpr Colour kText{0xE6E9EF};
inline constexpr Colour kWhite{0xFFFFFF};
inline constexpr Colour kAccent{0x264A73};

// Sets up the current ImGui context, with the characters of `names` from whichever fonts have them. Throws an Error if
// there is no font.
void apply_theme(float scale, std::string_view names = {});

ImFont* heading_font();
ImFont* small_font();

}  // namespace tensim::viz
