#include "viz/reports/sweep_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "base/error.h"
#include "viz/reports/json_text.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::Sweep;
using analysis::SweepRow;

bool ties_with(const SweepRow& row, const SweepRow& best) {
  return too_close(row.total.scaled(1 / row.samples()), best.total.scaled(1 / best.samples()));
}

std::string sweep_note(const SweepRow& row) {
  if (!row.error.empty()) return row.error;
  std::vector<std::string> parts;
  if (row.mesh.chips() > 1 && std::ranges::count(row.values, "auto") > 0) parts.push_back("on " + to_string(row.mesh));
  if (row.approximate_ns > 0)
    parts.push_back(share_text(row.approximate_ns / row.kernel_ns) + " of the kernel time is timed approximately");
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string sweep_report(const Sweep& sweep, size_t width) {
  std::vector<Column> columns;
  columns.reserve(sweep.axes.size());
  for (const std::string& axis : sweep.axes) columns.push_back({axis, Content::Path});
  columns.insert(columns.end(), {{"Total"}, {"Samples/s"}, {"DRAM"}, {"", Content::Text}});
  Table table(columns);
  const SweepRow& best_row = sweep.rows[sweep.best()];
  const double best = best_row.samples_per_s();
  for (const SweepRow& row : sweep.rows) {
    std::vector<std::string> cells = row.values;
    if (row.error.empty()) {
      const double rate = row.samples_per_s();
      cells.insert(cells.end(), {duration_text(row.total.ns), rate_text(rate), size_text(row.dram_peak),
                                 rate == best               ? "best"
                                 : ties_with(row, best_row) ? "too close"
                                                            : ""});
    } else {
      cells.insert(cells.end(), {"-", "-", "-", "failed"});
    }
    table.add(cells, sweep_note(row), Note::Whole);
  }
  return paragraph(fmt::format("{}: {}", sweep.model, count_text(std::ssize(sweep.rows), "point")), width) +
         table.render(width);
}

std::string sweep_csv(const Sweep& sweep) {
  const auto cells = [](const std::vector<std::string>& texts) {
    std::string line;
    for (const std::string& text : texts) line += csv_cell(text) + ',';
    return line;
  };
  std::string text = cells(sweep.axes) + "total_ns,kernel_ns,samples_per_s,dram_peak_bytes,error\n";
  for (const SweepRow& row : sweep.rows) {
    text +=
        cells(row.values) + (row.error.empty() ? fmt::format("{:.1f},{:.1f},{:.6g},{},\n", row.total.ns, row.kernel_ns,
                                                             row.samples_per_s(), row.dram_peak.count)
                                               : ",,,," + csv_cell(one_line(row.error)) + '\n');
  }
  return text;
}

std::string sweep_json(const Sweep& sweep) {
  Json rows = Json::array();
  for (const SweepRow& row : sweep.rows) {
    Json point = Json::object();
    for (size_t axis = 0; axis < sweep.axes.size(); ++axis) point[sweep.axes[axis]] = row.values[axis];
    const auto figure = [&](const auto& value) { return row.error.empty() ? Json(value) : Json(); };
    rows.push_back({{"point", std::move(point)},
                    {"mesh", figure(Json{row.mesh.rows, row.mesh.columns})},
                    {"total_ns", figure(row.total.ns)},
                    {"total_range_ns", figure(range_json(row.total))},
                    {"kernel_ns", figure(row.kernel_ns)},
                    {"approximate_ns", figure(row.approximate_ns)},
                    {"samples_per_s", figure(row.samples_per_s())},
                    {"dram_peak_bytes", figure(row.dram_peak.count)},
                    {"error", row.error.empty() ? Json() : Json(row.error)}});
  }
  return dump({{"model", sweep.model}, {"rows", std::move(rows)}});
}

void check_plot_name(const std::string& path) {
  if (!boost::iends_with(path, ".svg")) throw Error("the plot is an SVG file, so name it *.svg, not {}", path);
}

// A bar of throughput for each point, beside a column for each axis.
std::string sweep_svg(const Sweep& sweep) {
  constexpr int kLine = 22;
  constexpr int kLetter = 8;
  constexpr int kLongestBar = 360;
  constexpr size_t kLongestValue = 32;
  std::string body;
  const auto write = [&](int x, size_t line, const std::string& text, const char* weight = "normal") {
    body += fmt::format(R"(<text x="{}" y="{}" font-weight="{}">{}</text>)"
                        "\n",
                        x, kLine * (line + 1), weight, xml_text(text));
  };
  write(kLine, 0, sweep.model, "bold");
  int x = kLine;
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis) {
    size_t widest = sweep.axes[axis].size();
    write(x, 2, sweep.axes[axis], "bold");
    for (size_t index = 0; index < sweep.rows.size(); ++index) {
      const std::string value = shorten(printable(sweep.rows[index].values[axis]), kLongestValue, Cut::Start);
      widest = std::max(widest, text_width(value));
      write(x, index + 3, value);
    }
    x += kLetter * static_cast<int>(widest + 2);
  }
  write(x, 2, "samples a second, and the time of one iteration", "bold");
  const SweepRow& best_row = sweep.rows[sweep.best()];
  const double best = best_row.samples_per_s();
  for (size_t index = 0; index < sweep.rows.size(); ++index) {
    const SweepRow& row = sweep.rows[index];
    if (!row.error.empty()) {
      body += fmt::format("<g><title>{}</title>\n", xml_text(one_line(row.error)));
      write(x, index + 3, shorten(printable(one_line(row.error)), 64));
      body += "</g>\n";
      continue;
    }
    const auto length = static_cast<int>(std::lround(kLongestBar * row.samples_per_s() / best));
    body += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="16" fill="{}"/>)"
                        "\n",
                        x, kLine * (index + 4) - 13, length, ties_with(row, best_row) ? "#e69f00" : "#0072b2");
    write(x + length + kLetter, index + 3,
          fmt::format("{}, {}", rate_text(row.samples_per_s()), duration_text(row.total.ns)));
  }
  return svg_page(x + kLongestBar + 22 * kLetter, kLine * (sweep.rows.size() + 4), body);
}

}  // namespace tensim::viz
