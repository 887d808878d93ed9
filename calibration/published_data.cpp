#include "calibration/published_data.h"

#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <fstream>

#include "base/error.h"

namespace tensim::calibration {

std::filesystem::path data_path(const std::string& relative) {
  return std::filesystem::path(TENSIM_SOURCE_DIR).parent_path() / "shared/data" / relative;
}

sim::Board board(const std::string& name) {
  const char* const folder = std::getenv("TENSIM_TRIAL_BOARDS");
  return sim::load_board(folder != nullptr ? fmt::format("{}/{}.json", folder, name) : name);
}

std::vector<Row> read_table(const std::string& relative) {
  std::ifstream file(data_path(relative));
  if (!file) throw Error("cannot read {}", data_path(relative).string());
  std::vector<std::string> header;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    boost::trim(line);
    const boost::tokenizer<boost::escaped_list_separator<char>> cells(line);
    if (header.empty()) {
      header.assign(cells.begin(), cells.end());
      continue;
    }
    Row& row = rows.emplace_back();
    for (const std::string& cell : cells) row.cells.emplace(header.at(row.cells.size()), boost::trim_copy(cell));
  }
  return rows;
}

}  // namespace tensim::calibration
