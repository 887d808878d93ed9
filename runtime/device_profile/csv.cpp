#include "runtime/device_profile/csv.h"

#include <csv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <utility>

#include "base/error.h"
#include "base/units.h"

namespace tensim::runtime {
namespace {

constexpr Bytes kLargestFile(int64_t{1} << 30);
constexpr size_t kMostColumns = 16384;
constexpr size_t kLastHeaderLine = 50;

// A file's lines, a block in memory at a time. zlib passes on a file that is not gzipped as it is.
class Lines {
 public:
  explicit Lines(const std::filesystem::path& path) : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) throw Error("cannot read {}: {}", name_, std::strerror(errno));
    if (is_regular_file(path)) {
      if (std::cmp_greater(file_size(path), kLargestFile.count)) throw too_large("");
      // Unpacking is much quicker than parsing, so an archive that is damaged or too large is refused first.
      if (gzdirect(file_.get()) == 0) {
        while (read_block(true)) text_.clear();
        gzrewind(file_.get());
        bytes_read_ = 0;
      }
    }
    read_block();
    if (text_.starts_with("\xEF\xBB\xBF")) start_ = 3;
  }

  bool at_end() { return start_ == text_.size() && !read_block(); }

  // With its ending. It is valid until the next call of either function.
  std::string_view next() {
    size_t length = 0;
    const auto has = [&](size_t place) { return start_ + place < text_.size() || read_block(); };
    while (has(length)) {
      const char character = text_[start_ + length++];
      if (character == '\r' && has(length) && text_[start_ + length] == '\n') ++length;
      if (character == '\n' || character == '\r') break;
    }
    return std::string_view(text_).substr(std::exchange(start_, start_ + length), length);
  }

 private:
  [[nodiscard]] Error too_large(std::string_view when) const {
    return Error("{} is larger than the limit of {}{}", name_, to_string(kLargestFile), when);
  }

  // Drops the lines that were taken. False at the end of the file.
  bool read_block(bool only_checks = false) {
    std::array<char, 1 << 16> block{};
    const int count = gzread(file_.get(), block.data(), block.size());
    if (count <= 0) {
      int status = Z_OK;
      const char* const cause = gzerror(file_.get(), &status);  // It starts with the path.
      if (status != Z_OK) throw Error("cannot {} {}", status == Z_ERRNO ? "read" : "unpack", cause);
      return false;
    }
    bytes_read_ += count;
    if (bytes_read_ > kLargestFile.count) throw too_large(" once it is unpacked");
    if (!only_checks && std::memchr(block.data(), 0, count) != nullptr)
      throw Error("{} is not UTF-8 text: it may be UTF-16, an archive or a workbook. Save it as \"CSV UTF-8\"", name_);
    text_.erase(0, std::exchange(start_, 0)).append(block.data(), count);
    return true;
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string text_;
  size_t start_ = 0;  // Of the next line.
  int64_t bytes_read_ = 0;
};

// libcsv, fed a line at a time so that each record's line is known.
class Parser {
 public:
  explicit Parser(char separator) {
    csv_init(&parser_, CSV_STRICT_FINI | CSV_STRICT);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 20);
    csv_set_space_func(&parser_, [](unsigned char character) -> int { return character == ' '; });
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { csv_free(&parser_); }

  // False if a quote is out of place.
  bool feed(std::string_view line) {
    return csv_parse(&parser_, line.data(), line.size(), on_cell, on_record, this) == line.size();
  }
  bool finish() { return csv_fini(&parser_, on_cell, on_record, this) == 0; }

  std::optional<std::vector<std::string>> take_record() {
    if (!std::exchange(complete_, false)) return std::nullopt;
    return std::exchange(cells_, {});
  }

 private:
  static void on_cell(void* text, size_t size, void* self) {
    std::vector<std::string>& cells = static_cast<Parser*>(self)->cells_;
    if (cells.size() <= kMostColumns) {
      std::string_view cell(static_cast<const char*>(text), size);
      constexpr std::string_view kSpaces = " \t\n\v\f\r";
      cell.remove_prefix(std::min(cell.find_first_not_of(kSpaces), cell.size()));
      cells.emplace_back(cell.substr(0, cell.find_last_not_of(kSpaces) + 1));
    }
  }
  static void on_record(int, void* self) { static_cast<Parser*>(self)->complete_ = true; }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  bool complete_ = false;
};

char commonest_separator(std::string_view header) {
  return std::ranges::max({',', ';', '\t', '|'}, {},
                          [&](char separator) { return std::ranges::count(header, separator); });
}

bool any_filled(const std::vector<std::string>& cells, size_t from) {
  return from < cells.size() &&
         std::any_of(cells.begin() + from, cells.end(), [](const auto& cell) { return !cell.empty(); });
}

// Whether each `mark` in the digits has exactly three of them after it, and the first has one to three before it.
bool groups_thousands(std::string_view digits, char mark) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  const size_t first = digits.find(mark);
  if (first < 1 || first > 3 || digits[0] == '0' || (digits.size() - first) % 4 != 0) return false;
  for (size_t index = first; index < digits.size(); ++index) {
    if ((index - first) % 4 == 0 ? digits[index] != mark : !std::isdigit(static_cast<unsigned char>(digits[index])))
      return false;
  }
  return true;
}

}  // namespace

void read_csv(const std::filesystem::path& path, std::string_view known_column,
              const std::function<void(const CsvRecord&)>& visit) {
  const std::string name = path.string();
  Lines lines(path);
  if (lines.at_end()) throw Error("{} is empty", name);

  size_t line = 1;
  std::string piece;
  while (!boost::icontains(piece = lines.next(), known_column)) {
    if (++line > kLastHeaderLine || lines.at_end()) {
      throw Error("{} has no header with the column {} in its first {} lines", name, known_column, kLastHeaderLine);
    }
  }

  CsvRecord record{.line = line, .separator = commonest_separator(piece)};
  Parser parser(record.separator);
  size_t columns = 0;
  for (; !piece.empty(); ++line, piece = lines.next()) {
    if (!parser.feed(piece) || (lines.at_end() && !parser.finish())) {
      throw Error("{}:{}: a quote is out of place or never closed", name, record.line);
    }
    std::optional<std::vector<std::string>> cells = parser.take_record();
    if (cells && any_filled(*cells, 0)) {
      if (cells->size() > kMostColumns) throw Error("{}:{}: more than {} columns", name, record.line, kMostColumns);
      if (columns == 0) columns = cells->size();
      if (any_filled(*cells, columns)) {
        throw Error("{}:{}: {} cells under {} columns. A cell that holds '{}' needs quotes", name, record.line,
                    cells->size(), columns, record.separator);
      }
      if (cells->size() < columns && !piece.ends_with('\n') && !piece.ends_with('\r')) {
        throw Error("{}:{}: the file is cut off after {} of this row's {} cells", name, record.line, cells->size(),
                    columns);
      }
      record.cells = std::move(*cells);
      record.cells.resize(columns);
      visit(record);
    }
    const bool was_blank = line == record.line && piece.find_first_not_of(" \r\n") == std::string_view::npos;
    if (cells || was_blank) record.line = line + 1;
  }
}

std::optional<double> parse_number(std::string_view cell, char separator) {
  // Nearly every cell is plain digits.
  uint32_t plain = 0;
  if (const auto [end, error] = std::from_chars(cell.begin(), cell.end(), plain);
      error == std::errc() && end == cell.end())
    return plain;
  for (const char* blank : {"", "-", "nan", "N/A", "#N/A", "NA", "null", "None"}) {
    if (boost::iequals(cell, blank)) return std::nullopt;
  }
  std::string text(cell.substr(cell.starts_with('+') ? 1 : 0));
  for (const char* spacer : {" ", "'", "\u00A0", "\u202F"}) boost::erase_all(text, spacer);

  if (separator == ',' && groups_thousands(text, '.') && std::ranges::count(text, '.') == 1) {
    throw Error("\"{}\" could have a decimal point or a thousands separator. Write it as a plain whole number", cell);
  }
  for (const auto& [group, decimal] : {std::pair(',', '.'), std::pair('.', ',')}) {
    if (groups_thousands(std::string_view(text).substr(0, text.find(decimal)), group)) std::erase(text, group);
  }
  std::ranges::replace(text, ',', '.');

  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number))
    throw Error("\"{:.40}\" is not a number", cell);
  return number;
}

}  // namespace tensim::runtime
