// Records and numbers of a CSV file, as a program wrote it or as a spreadsheet saved it again.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensim::runtime {

struct CsvRecord {
  size_t line = 0;  // Where it starts, from 1.
  char separator = ',';
  std::vector<std::string> cells;  // Trimmed. As many as the header has.
};

// Visits the header, which is the first line that holds `known_column`, and then each record that is not empty.
// The header decides the separator. The file may be gzipped. Throws an Error that names the file and the line.
void read_csv(const std::filesystem::path& path, std::string_view known_column,
              const std::function<void(const CsvRecord&)>& visit);

// A count or a time in whole units: "12000", "12000.0", "1.2E+04", "12,000". Unset for a blank, "-", "nan" or "N/A".
// Throws an Error for anything else.
std::optional<double> parse_number(std::string_view cell, char separator);

}  // namespace tensim::runtime
