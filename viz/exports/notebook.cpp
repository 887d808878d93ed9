#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/error.h"
#include "viz/exports/exports.h"
#include "viz/floor_symbols.h"
#include "viz/op_words.h"
#include "viz/palette.h"
#include "viz/text.h"

namespace tensim::viz {
namespace {

using runtime::Profile;

struct Launches {
  const runtime::ProfiledOp* first = nullptr;
  int64_t calls = 0;
  double ns = 0;
  bool approximate = false;
};

std::vector<Launches> by_simulation(const Profile& profile) {
  std::vector<Launches> all(profile.simulations.size());
  for (const runtime::ProfiledOp& op : profile.ops) {
    Launches& launches = all[op.simulation];
    if (launches.calls++ == 0) launches.first = &op;
    launches.approximate |= op.approximation.has_value();
    launches.ns += profile.simulation_of(op).kernel_ns;
  }
  std::erase_if(all, [](const Launches& launches) { return launches.calls == 0; });
  std::ranges::sort(all, {}, [](const Launches& launches) { return std::pair(-launches.ns, launches.first); });
  return all;
}

// A notebook would take text between two dollar signs for a formula, except in a code element.
std::string verbatim(const std::string& text) { return "<code>" + xml_text(text) + "</code>"; }

std::string table(const Profile& profile, const std::vector<Launches>& all, size_t top) {
  std::string html =
      "<table><thead><tr><th>Time</th><th>Share</th><th>Calls</th><th>Op</th><th>Cores</th><th>Bound</th>"
      "<th>Source</th></tr></thead><tbody>\n";
  for (const auto& [first, calls, ns, approximate] : std::span(all).first(std::min(all.size(), top))) {
    const runtime::Simulation& simulation = profile.simulation_of(*first);
    html += fmt::format(
        "<tr title=\"{}\"><td>{}</td><td>{}</td><td>{}</td><td>{}{}{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n",
        xml_text(diagnosis(profile, *first)), duration_text(ns), xml_text(share_text(ns / profile.kernel_ns)), calls,
        verbatim(op_title(simulation)), simulation.checked_against_silicon ? "" : " *", approximate ? " ~" : "",
        simulation.stats.cores.size(), to_string(first->bound), verbatim(first->source.name));
  }
  return html + "</tbody></table>";
}

// The share of all kernel time in which each core's busiest compute processor works.
std::map<LogicalCore, double> computing(const Profile& profile, const std::vector<Launches>& all) {
  std::map<LogicalCore, double> shares;
  for (const Launches& launches : all) {
    const sim::RunStats& stats = profile.simulation_of(*launches.first).stats;
    for (const sim::CoreStats& core : stats.cores) {
      Cycles busy;
      for (const auto& split : std::span(core.riscs).subspan(static_cast<size_t>(sim::Risc::Unpack)))
        busy = std::max(busy, split ? split->busy : busy);
      shares[core.core] += busy / stats.duration * launches.ns / profile.kernel_ns;
    }
  }
  return shares;
}

std::string grid_picture(const sim::Board& board, std::map<LogicalCore, double> shares) {
  constexpr int kPitch = 28;
  const int width = std::max(board.noc_size.x * kPitch, 280);
  const int bottom = board.noc_size.y * kPitch;
  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" )"
                  R"(font-size="10" text-anchor="middle">)",
                  width, bottom + 36);
  const auto box = [&](int x, int y, Colour colour, const std::string& label, const std::string& title) {
    svg += fmt::format(R"(<g><title>{}</title><rect x="{}" y="{}" width="26" height="26" rx="3" fill="#{:06x}"/>)"
                       R"(<text x="{}" y="{}" fill="{}">{}</text></g>)",
                       title, x, y, colour.rgb, x + 13, y + 17, colour.is_light() ? "#222" : "#fff", label);
  };
  for (int y = 0; y < board.noc_size.y; ++y) {
    for (int x = 0; x < board.noc_size.x; ++x) {
      const Symbol symbol = symbol_at(board, {x, y});
      if (const std::optional<LogicalCore> core = core_at(board, {x, y})) {
        box(x * kPitch, y * kPitch, ramp(shares[*core]), fmt::format("{:.0f}", 100 * shares[*core]),
            fmt::format("core ({},{})", core->x, core->y));
      } else {
        box(x * kPitch, y * kPitch, {symbol.bank ? 0xBBC0C8U : 0xE4E6EAU}, symbol.text, symbol.meaning);
      }
    }
  }
  for (int index = 0; index <= 4; ++index)
    box(index * kPitch, bottom + 8, ramp(index / 4.0), std::to_string(25 * index), "");
  return svg +
         fmt::format(
             R"(<text x="{}" y="{}" text-anchor="start" fill="currentColor">% of kernel time computing</text></svg>)",
             5 * kPitch + 4, bottom + 25);
}

}  // namespace

std::string notebook_html(const Profile& profile, size_t top) {
  const std::vector<Launches> all = by_simulation(profile);
  std::string picture;
  try {
    picture = grid_picture(runtime::board_of(profile), computing(profile, all));
  } catch (const Error& error) {
    picture = verbatim(error.what());
  }
  std::string notes;
  if (!std::ranges::all_of(profile.simulations, &runtime::Simulation::checked_against_silicon))
    notes += "<p>* Never checked against a measurement on silicon of this chip.</p>";
  std::set<std::string> approximations;
  for (const runtime::ProfiledOp& op : profile.ops) {
    if (op.approximation) approximations.insert("<li>" + verbatim(op.ttnn_op + ": " + *op.approximation) + "</li>");
  }
  if (!approximations.empty())
    notes += fmt::format("<p>~ {}</p><ul>{}</ul>", xml_text(approximate_share(profile)), fmt::join(approximations, ""));
  if (!profile.host_ops.empty()) {
    notes += fmt::format("<p>{} on the host, not timed:", count_text(std::ssize(profile.host_ops), "op"));
    for (const compiler::HostOp& op : std::span(profile.host_ops).first(std::min(profile.host_ops.size(), top)))
      notes += " " + verbatim(op.ttnn_op);
    notes += "</p>";
  }
  return fmt::format(
      "<div><p>{} on {}: <b>{}</b> (likely {}), of which kernels take {} in {}, {} trace.</p>\n"
      "<div style=\"display:flex;flex-wrap:wrap;gap:2em;align-items:flex-start\">{}\n{}</div>{}</div>\n",
      verbatim(profile.model), verbatim(profile.board.name), duration_text(profile.total_ns),
      range_text(total_estimate(profile)), duration_text(profile.kernel_ns), count_text(std::ssize(profile.ops), "op"),
      profile.traced ? "with" : "without", table(profile, all, top), picture, notes);
}

}  // namespace tensim::viz
