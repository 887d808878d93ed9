// Reads the overrides that docs/optimizer.md describes.
#pragma once

#include <filesystem>

#include "compiler/options.h"

namespace tensim::runtime {

// "8x4"
std::optional<GridSize> parse_grid(std::string_view text);

// Both throw an Error that names the file, the field and the cause.
std::vector<compiler::Override> parse_overrides(std::string_view text, const std::string& file);
std::vector<compiler::Override> load_overrides(const std::filesystem::path& path);

std::string override_text(const compiler::Override& pin);  // Its line of the file.
std::string serialize(const std::vector<compiler::Override>& overrides);

}  // namespace tensim::runtime
