#include "viz/viewer/theme.h"

#include <fontconfig/fontconfig.h>
#include <imgui.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <list>
#include <memory>
#include <set>
#include <span>

#include "base/error.h"
#include "viz/viewer/canvas.h"

namespace tensim::viz {
namespace {

// ImGui reads a font's ranges when it first draws, so they are kept.
const ImWchar* ranges_of(const std::vector<ImWchar>& characters) {
  static std::list<std::vector<ImWchar>> kept;
  std::vector<ImWchar>& ranges = kept.emplace_back();
  for (const ImWchar character : characters) ranges.insert(ranges.end(), 2, character);
  ranges.push_back(0);
  return ranges.data();
}

bool can_draw(FcPattern* font) {
  FcChar8* format = nullptr;
  FcBool in_colour = FcFalse;
  FcPatternGetBool(font, FC_COLOR, 0, &in_colour);
  if (in_colour != FcFalse || FcPatternGetString(font, FC_FONTFORMAT, 0, &format) != FcResultMatch) return false;
  const std::string_view kind = reinterpret_cast<const char*>(format);
  // A variable font in CFF, or a named instance of one, has outlines that ImGui cannot read.
  FcBool is_variable = FcFalse;
  int index = 0;
  FcPatternGetBool(font, FC_VARIABLE, 0, &is_variable);
  FcPatternGetInteger(font, FC_INDEX, 0, &index);
  return kind == "TrueType" || (kind == "CFF" && is_variable == FcFalse && index <= 0xFFFF);
}

// Each character comes from the first font that has it.
void add_font(const char* weight, float size, std::set<ImWchar> characters) {
  const std::string name = std::string("Roboto,DejaVu Sans,sans-serif:fontformat=TrueType:") + weight;
  const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> wanted(
      FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)> fonts(
      FcFontSort(nullptr, wanted.get(), FcFalse, nullptr, &result), FcFontSetDestroy);
  ImFontConfig config;
  for (FcPattern* font : fonts ? std::span(fonts->fonts, fonts->nfont) : std::span<FcPattern*>()) {
    FcChar8* file = nullptr;
    FcCharSet* held = nullptr;
    if (!can_draw(font) || FcPatternGetString(font, FC_FILE, 0, &file) != FcResultMatch ||
        FcPatternGetCharSet(font, FC_CHARSET, 0, &held) != FcResultMatch)
      continue;
    std::vector<ImWchar> own;
    std::ranges::copy_if(characters, std::back_inserter(own),
                         [&](ImWchar each) { return FcCharSetHasChar(held, each); });
    if (own.empty()) continue;
    for (const ImWchar character : own) characters.erase(character);
    FcPatternGetInteger(font, FC_INDEX, 0, &config.FontNo);
    config.FontNo &= 0xFFFF;
    ImGui::GetIO().Fonts->AddFontFromFileTTF(reinterpret_cast<const char*>(file), std::round(size), &config,
                                             ranges_of(own));
    config.MergeMode = true;
  }
  if (!config.MergeMode) throw Error("the viewer needs a TrueType font, such as Debian's fonts-roboto-unhinted");
}

}  // namespace

void apply_theme(float scale, std::string_view names) {
  constexpr size_t kMostCharacters = 2000;  // So that they fit one texture at the largest scale.
  std::set<ImWchar> characters;
  // Latin, Greek and Cyrillic are always there, for what is typed.
  for (const auto& [first, last] : {std::pair(0x20, 0x7E), std::pair(0xA0, 0x17F), std::pair(0x384, 0x45F)}) {
    for (int character = first; character <= last; ++character) characters.insert(static_cast<ImWchar>(character));
  }
  for (const char32_t character :
       boost::locale::conv::utf_to_utf<char32_t>(names.data(), names.data() + names.size())) {
    if (character > 0xFF && character <= IM_UNICODE_CODEPOINT_MAX && characters.size() < kMostCharacters)
      characters.insert(static_cast<ImWchar>(character));
  }
  add_font("regular", 16 * scale, characters);
  add_font("medium", 19 * scale, characters);
  add_font("regular", 13 * scale, characters);
  ImGui::GetIO().IniFilename = nullptr;

  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowPadding = {10, 8};
  style.FramePadding = {8, 4};
  style.ItemSpacing = {8, 5};
  style.CellPadding = {5, 3};
  style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = 4;
  style.WindowBorderSize = 0;
  style.ScrollbarSize = 11;
  style.ScaleAllSizes(scale);
  const auto paint = [&](Colour colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(ink(colour));
  };
  paint(kText, {ImGuiCol_Text});
  paint(kMuted, {ImGuiCol_TextDisabled});
  paint(kBackground, {ImGuiCol_WindowBg, ImGuiCol_ScrollbarBg});
  paint(kSurface, {ImGuiCol_PopupBg, ImGuiCol_Tab, ImGuiCol_TableRowBgAlt});
  paint(kRaised,
        {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TableHeaderBg, ImGuiCol_TableBorderLight, ImGuiCol_Separator});
  paint(kRule, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
                ImGuiCol_TabHovered, ImGuiCol_Border, ImGuiCol_ScrollbarGrab});
  paint(kAccent,
        {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TabActive, ImGuiCol_TitleBgActive});
  paint(kSky, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
}

ImFont* heading_font() { return ImGui::GetIO().Fonts->Fonts[1]; }
ImFont* small_font() { return ImGui::GetIO().Fonts->Fonts[2]; }

}  // namespace tensim::viz
