// A table of text that fits a terminal's width.
#pragma once

#include <string>
#include <vector>

#include "viz/text.h"

namespace tensim::viz {

// Numbers are aligned right and never cut. Text is cut at its end, and a path at its start.
enum class Content : uint8_t { Number, Text, Path };

// A brief note is cut after a few lines.
enum class Note : uint8_t { Brief, Whole };

struct Column {
  std::string heading;
  Content content = Content::Number;
};

class Table {
 public:
  explicit Table(std::vector<Column> columns);

  // Cells are made printable here. A note goes on lines of its own below: under the first column of text, if it fits.
  void add(std::vector<std::string> cells, std::string_view note = {}, Note length = Note::Brief);

  [[nodiscard]] std::string render(size_t width) const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string note;
    Note length = Note::Brief;
  };

  [[nodiscard]] std::vector<size_t> fit_columns(size_t width) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;  // The headings first.
};

}  // namespace tensim::viz
