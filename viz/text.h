// Numbers and names as they are shown in a terminal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/printable.h"
#include "base/unit_text.h"

namespace tensim::viz {

using tensim::duration_text;
using tensim::printable;
using tensim::size_text;

// Printable text for other readers. A spreadsheet would run a cell that starts as a formula does, so that gets a quote
// mark.
std::string csv_cell(std::string_view given);
std::string xml_text(std::string_view given);
// For a cell: each run of spaces and line ends becomes one space.
std::string one_line(std::string text);
// An SVG file with a white ground.
std::string svg_page(size_t width, size_t height, const std::string& body);

enum class Cut : uint8_t { End, Start };

// These take printable text. A width counts a terminal's columns: two for a Chinese character, and none for an accent.
size_t text_width(std::string_view text);
std::string shorten(std::string_view text, size_t width, Cut cut = Cut::End);

// Printable lines of at most `width`, each ended by a newline. Those after the first get `indent` spaces.
std::string paragraph(std::string_view text, size_t width, size_t indent = 0);

std::string count_text(int64_t count);                                // "12,345"
std::string count_text(int64_t count, std::string_view noun);         // "1 op", "2 ops"
std::string rate_text(double per_second);                             // "1,234" or "0.567"
std::string share_text(double share);                                 // "34%"
std::string error_text(std::optional<double> error, bool with_sign);  // "+3.4%", or "-" if unset

// The columns of standard output's terminal, or COLUMNS, or 100.
size_t terminal_width();

}  // namespace tensim::viz
