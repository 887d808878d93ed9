#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "viz/reports/capacity_report.h"
#include "viz/text.h"

namespace tensim::viz {
namespace {

// Boards differ by more than ten times, so both axes are logarithmic.
class LogAxis {
 public:
  LogAxis(const std::vector<double>& values, double first_pixel, double last_pixel)
      : low_(std::ranges::min(values) / kMargin),
        high_(std::ranges::max(values) * kMargin),
        first_(first_pixel),
        last_(last_pixel) {}

  [[nodiscard]] double pixel(double value) const {
    return first_ + (last_ - first_) * std::log(value / low_) / std::log(high_ / low_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    const std::vector<double> digits =
        high_ > 10 * low_ ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0};
    std::vector<double> values;
    for (int power = static_cast<int>(std::floor(std::log10(low_))); std::pow(10, power) <= high_; ++power) {
      for (const double digit : digits) {
        if (const double value = digit * std::pow(10, power); low_ <= value && value <= high_) values.push_back(value);
      }
    }
    return values;
  }

 private:
  static constexpr double kMargin = 1.2;

  double low_;
  double high_;
  double first_;
  double last_;
};

std::string svg_label(double x, double y, const std::string& text, const std::string& attributes = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, xml_text(text));
}

std::string svg_line(double x1, double y1, double x2, double y2, const std::string& stroke) {
  return fmt::format("<line x1=\"{:.1f}\" y1=\"{:.1f}\" x2=\"{:.1f}\" y2=\"{:.1f}\" {}/>\n", x1, y1, x2, y2, stroke);
}

// The number is of users. The request's own point is filled.
std::string svg_curve(const analysis::CapacityRow& row, int64_t asked, const LogAxis& across, const LogAxis& up,
                      const char* colour, const std::string& stroke) {
  std::string path;
  std::string marks;
  for (const analysis::CurvePoint& point : row.curve) {
    const double x = across.pixel(point.token_ns);
    const double y = up.pixel(point.tokens_per_s());
    path += fmt::format("{:.1f},{:.1f} ", x, y);
    marks += fmt::format(
        "<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"4\" stroke=\"{}\" fill=\"{}\"><title>{}</title></circle>\n", x, y,
        colour, point.users == asked ? colour : "white",
        xml_text(fmt::format("{}, {}: {} a token, {} tokens a second", row.board, count_text(point.users, "user"),
                             duration_text(point.token_ns), rate_text(point.tokens_per_s()))));
    marks += svg_label(x - 6, y - 5, count_text(point.users),
                       fmt::format(R"(font-size="10" text-anchor="end" fill="{}")", colour));
  }
  return fmt::format("<polyline points=\"{}\" fill=\"none\" {}/>\n{}", path, stroke, marks);
}

}  // namespace

std::string capacity_svg(const analysis::Capacity& capacity) {
  constexpr double kLeft = 85;
  constexpr double kRight = 745;
  constexpr double kTop = 65;
  constexpr double kBottom = 565;
  constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#333333"};
  std::vector<double> latencies;
  std::vector<double> throughputs;
  for (const analysis::CapacityRow& row : capacity.rows) {
    for (const analysis::CurvePoint& point : row.curve) {
      latencies.push_back(point.token_ns);
      throughputs.push_back(point.tokens_per_s());
    }
  }
  const analysis::CapacityRequest& request = capacity.request;
  std::string body = svg_label(kLeft, 24, shorten(printable(request.model), 90, Cut::Start), R"(font-weight="bold")");
  body += svg_label(kLeft, 44,
                    latencies.empty()
                        ? "None of the boards holds even one user."
                        : fmt::format("A prompt of {} and an output of {}. Beside each point is its number of users.",
                                      count_text(request.prompt, "token"), count_text(request.output)));
  size_t drawn = 0;
  if (!latencies.empty()) {
    const LogAxis across(latencies, kLeft, kRight);
    const LogAxis up(throughputs, kBottom, kTop);
    const std::string faint = R"(stroke="#dddddd")";
    for (const double ns : across.ticks()) {
      body += svg_line(across.pixel(ns), kTop, across.pixel(ns), kBottom, faint);
      body += svg_label(across.pixel(ns), kBottom + 18, fmt::format("{:g}", ns / 1e6), R"(text-anchor="middle")");
    }
    for (const double rate : up.ticks()) {
      body += svg_line(kLeft, up.pixel(rate), kRight, up.pixel(rate), faint);
      body += svg_label(kLeft - 8, up.pixel(rate) + 4, rate_text(rate), R"(text-anchor="end")");
    }
    body += svg_label((kLeft + kRight) / 2, kBottom + 42, "Milliseconds between a user's tokens",
                      R"(text-anchor="middle")");
    body += svg_label(-(kTop + kBottom) / 2, 20, "Tokens a second, over all users",
                      R"x(text-anchor="middle" transform="rotate(-90)")x");
    for (const analysis::CapacityRow& row : capacity.rows) {
      if (row.curve.empty()) continue;
      const char* const colour = kColours.at(drawn % kColours.size());
      const std::string stroke = fmt::format(R"(stroke="{}" stroke-width="2" stroke-dasharray="{}")", colour,
                                             drawn / kColours.size() % 2 == 0 ? "none" : "6 4");
      const double y = kTop + 22 * static_cast<double>(++drawn);
      body += svg_curve(row, request.users, across, up, colour, stroke);
      body += svg_line(kRight + 15, y - 4, kRight + 45, y - 4, stroke);
      body +=
          svg_label(kRight + 52, y,
                    shorten(printable(row.board), 16) + ", " + to_string(row.fits() ? row.mesh : row.max_users.mesh));
    }
  }
  return svg_page(960, std::max<size_t>(625, 90 + 22 * drawn), body);
}

}  // namespace tensim::viz
