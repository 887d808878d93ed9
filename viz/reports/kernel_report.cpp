#include "viz/reports/kernel_report.h"

#include <set>

#include "kernels/custom/custom/op.h"
#include "viz/op_words.h"
#include "viz/reports/explain_report.h"
#include "viz/reports/run_report.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

// The mean over the cores.
std::string threads_table(const runtime::Simulation& simulation, size_t width) {
  using sim::Risc;
  using sim::TimeSplit;
  Table table({{"Thread", Content::Text}, {"Busy"}, {"For input"}, {"For room"}, {"For the NoC"}});
  for (const auto& [risc, name] : {std::pair(Risc::Ncrisc, "reader"),
                                   {Risc::Unpack, "unpack"},
                                   {Risc::Math, "math"},
                                   {Risc::Pack, "pack"},
                                   {Risc::Brisc, "writer"}}) {
    const auto share = [&](Cycles TimeSplit::* part) {
      Cycles total;
      for (const sim::CoreStats& core : simulation.stats.cores)
        total += core.riscs.at(static_cast<size_t>(risc)).value_or(TimeSplit()).*part;
      return share_text(total / (simulation.stats.duration * std::ssize(simulation.stats.cores)));
    };
    table.add({name, share(&TimeSplit::busy), share(&TimeSplit::waiting_for_input),
               share(&TimeSplit::waiting_for_space), share(&TimeSplit::waiting_for_noc)});
  }
  return table.render(width);
}

}  // namespace

std::string kernel_report(const runtime::Profile& profile, const std::vector<analysis::Advice>& advice, size_t top,
                          size_t width) {
  std::string text = run_report(profile, top, width);
  std::set<size_t> shown;
  for (runtime::ProfiledOp op : profile.ops) {
    const runtime::Simulation& simulation = profile.simulation_of(op);
    if (!simulation.spec.is<kernels::Custom>() || shown.size() == top || !shown.insert(op.simulation).second) continue;
    op.bound = bound(runtime::utilization(simulation.stats), simulation.kernel_ns, 0);
    text +=
        '\n' +
        paragraph(simulation.detail + " takes " + duration_text(simulation.kernel_ns) + ". " + diagnosis(profile, op),
                  width) +
        threads_table(simulation, width);
  }
  return shown.empty() ? text : text + '\n' + advice_report(advice, profile.kernel_ns, width);
}

}  // namespace tensim::viz
