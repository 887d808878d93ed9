#include "viz/viewer/theme.h"

#include <fontconfig/fontconfig.h>
#include <imgui.h>

#include <cmath>
#include <memory>

#include "sim/error.h"
#include "viz/viewer/canvas.h"

namespace tensim::viz {
namespace {

void add_font(const char* weight, float size) {
  using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
  const std::string name = std::string("Roboto,DejaVu Sans,sans-serif:fontformat=TrueType:") + weight;
  const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Pattern found(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch)
    throw Error("the viewer needs a TrueType font, such as Debian's fonts-roboto-unhinted");
  // Latin, Greek and Cyrillic.
  static constexpr std::array<ImWchar, 5> kRanges = {0x20, 0x17F, 0x370, 0x45F, 0};
  ImGui::GetIO().Fonts->AddFontFromFileTTF(reinterpret_cast<const char*>(file), std::round(size), nullptr,
                                           kRanges.data());
}

}  // namespace

void apply_theme(float scale) {
  add_font("regular", 16 * scale);
  add_font("medium", 19 * scale);
  add_font("regular", 13 * scale);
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
