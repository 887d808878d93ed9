#include "viz/reports/table.h"

#include <algorithm>
#include <numeric>
#include <sstream>

namespace tensim::viz {
namespace {

constexpr size_t kGap = 2;  // Before each column.
constexpr size_t kNarrowestText = 8;

std::vector<std::string> note_lines(const std::string& note, Note length, size_t width) {
  const size_t most_lines = length == Note::Brief ? 4 : SIZE_MAX;
  std::vector<std::string> lines;
  std::istringstream given(note);
  for (std::string part; std::getline(given, part);) {
    std::istringstream wrapped(paragraph(part, width, kGap));
    for (std::string line; std::getline(wrapped, line) && lines.size() < most_lines;) lines.push_back(line);
  }
  return lines;
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) rows_.front().cells.push_back(column.heading);
}

void Table::add(std::vector<std::string> cells, std::string_view note, Note length) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back({std::move(cells), printable(note, /*keep_newlines=*/true), length});
}

std::vector<size_t> Table::fit_columns(size_t width) const {
  std::vector<size_t> widths(columns_.size());
  for (const Row& row : rows_) {
    for (size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], std::min(text_width(row.cells[column]), width));
  }
  for (size_t total = std::accumulate(widths.begin(), widths.end(), kGap * widths.size()); total > width; --total) {
    size_t* widest = nullptr;
    for (size_t column = 0; column < widths.size(); ++column) {
      if (columns_[column].content != Content::Number && (!widest || widths[column] >= *widest))
        widest = &widths[column];
    }
    if (!widest || *widest <= kNarrowestText) break;
    --*widest;
  }
  return widths;
}

std::string Table::render(size_t width) const {
  const std::vector<size_t> widths = fit_columns(width);
  size_t note_indent = kGap;
  for (size_t column = 0; column < widths.size() && columns_[column].content == Content::Number; ++column)
    note_indent += widths[column] + kGap;
  note_indent += kGap;
  size_t longest_note = 0;
  for (const Row& row : rows_) {
    for (const std::string& line : note_lines(row.note, row.length, width))
      longest_note = std::max(longest_note, text_width(line));
  }
  if (note_indent + longest_note > width) note_indent = std::min(note_indent, 2 * kGap + widths.front());

  std::string text;
  for (const Row& row : rows_) {
    for (size_t column = 0; column < widths.size(); ++column) {
      const Content content = columns_[column].content;
      const std::string cell =
          shorten(row.cells[column], widths[column], content == Content::Path ? Cut::Start : Cut::End);
      const size_t padding = widths[column] - std::min(text_width(cell), widths[column]);
      text.append(kGap + (content == Content::Number ? padding : 0), ' ')
          .append(cell)
          .append(content == Content::Number ? 0 : padding, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    for (const std::string& line : note_lines(row.note, row.length, width - note_indent))
      text.append(note_indent, ' ').append(line).push_back('\n');
  }
  return text;
}

}  // namespace tensim::viz
