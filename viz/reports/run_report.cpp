#include "viz/reports/run_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernels/core/description.h"
#include "runtime/profile/op_text.h"
#include "runtime/profile/rates.h"
#include "viz/op_words.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using runtime::Profile;
using runtime::ProfiledOp;
using runtime::Simulation;

// Launches that are shown as one line.
struct Group {
  const ProfiledOp* first = nullptr;
  int64_t calls = 0;
  double kernel_ns = 0;
  double gap_ns = 0;
  bool all_checked = true;
  bool any_approximate = false;
  std::map<runtime::Bound, double> ns_by_bound;

  [[nodiscard]] std::string main_bound() const {
    return std::string(
        to_string(std::ranges::max_element(ns_by_bound, {}, [](const auto& entry) { return entry.second; })->first));
  }
};

// The costliest group first.
template <typename KeyOf>
std::vector<Group> group_ops(const Profile& profile, KeyOf key_of) {
  std::map<std::invoke_result_t<KeyOf, ProfiledOp>, size_t> indices;
  std::vector<Group> groups;
  for (const ProfiledOp& op : profile.ops) {
    const auto [index, is_new] = indices.try_emplace(key_of(op), groups.size());
    if (is_new) groups.push_back({&op});
    Group& group = groups[index->second];
    const Simulation& simulation = profile.simulation_of(op);
    ++group.calls;
    group.kernel_ns += simulation.kernel_ns;
    group.gap_ns += op.gap_ns;
    group.all_checked &= simulation.checked_against_silicon;
    group.any_approximate |= op.approximation.has_value();
    group.ns_by_bound[op.bound] += simulation.kernel_ns + op.gap_ns;
  }
  std::ranges::sort(groups, {}, [](const Group& group) { return std::pair(-group.kernel_ns, group.first); });
  return groups;
}

std::string totals(const Profile& profile, size_t width) {
  const auto line = [&](std::string_view label, const std::string& value, const std::string& comment) {
    const std::string start = fmt::format("  {:<10}{:>8}  ", label, value);
    return paragraph(start + comment, width, start.size());
  };
  std::string throughput = fmt::format("{} iterations/s", rate_text(1e9 / profile.total_ns));
  if (profile.batch > 1)
    throughput +=
        fmt::format(", {} samples/s at batch {}", rate_text(1e9 * profile.batch / profile.total_ns), profile.batch);
  const double gaps_ns = profile.total_ns - profile.kernel_ns;

  std::string text = line("Total", duration_text(profile.total_ns),
                          fmt::format("likely {}; {}", range_text(total_estimate(profile)), throughput));
  text += line("Kernels", duration_text(profile.kernel_ns),
               fmt::format("{}, {} distinct", count_text(std::ssize(profile.ops), "device op"),
                           count_text(std::ssize(profile.simulations))));
  const bool is_spread = profile.mesh.chips() > 1;
  if (is_spread) {
    const double communication_ns = profile.communication_ns();
    const auto collectives = std::ranges::count_if(
        profile.ops, [&](const ProfiledOp& op) { return runtime::is_communication(profile.simulation_of(op).spec); });
    text += line("  Compute", duration_text(profile.kernel_ns - communication_ns), "on each chip");
    text += line("  Fabric", duration_text(communication_ns),
                 fmt::format("communication between the chips, {} of the total, in {}",
                             share_text(communication_ns / profile.total_ns), count_text(collectives, "op")));
  }
  text += line("Dispatch", duration_text(gaps_ns),
               fmt::format("idle between kernels, {} of the total, {}", share_text(gaps_ns / profile.total_ns),
                           profile.traced ? "with trace" : "without --trace"));
  text += line("PCIe", duration_text(profile.inputs.ns + profile.outputs.ns),
               fmt::format("{} in, {} out; not in the total, nor is tilizing", size_text(profile.inputs.size),
                           size_text(profile.outputs.size)));
  if (const auto& first = profile.first_iteration; first && first->extra_ns() > 0) {
    text += line("First run", duration_text(profile.total_ns + first->extra_ns()),
                 fmt::format("adds {} to upload {}, and {} to evaluate constants", duration_text(first->upload.ns),
                             size_text(first->upload.size), duration_text(first->const_eval_ns)));
  }
  const char* const where = is_spread ? " on each chip" : "";
  const runtime::Rates rates = rates_of(profile);
  text += line("Products", fmt::format("{:.3g}", rates.flops_per_s / 1e12),
               fmt::format("TFLOP/s{}, {} of the peak at their fidelity", where, share_text(rates.flops_share)));
  text += line("Bandwidth", rate_text(rates.dram_bytes_per_s / 1e9),
               fmt::format("GB/s of DRAM{}, {} of the peak", where, share_text(rates.dram_share)));
  std::string parts;
  if (const std::optional<Bytes> activations = profile.dram_activations()) {
    parts = fmt::format(": weights {}, state {}, activations {}", size_text(profile.dram_weights),
                        size_text(profile.dram_state), size_text(*activations));
  }
  return text + line("DRAM", size_text(profile.dram_peak),
                     fmt::format("at the peak{}, {} of {}{}", where,
                                 share_text(static_cast<double>(profile.dram_peak.count) /
                                            static_cast<double>(profile.board.dram_size.count)),
                                 size_text(profile.board.dram_size), parts));
}

std::string marked(const std::string& name, const Group& group) {
  return name + (group.all_checked ? "" : " *") + (group.any_approximate ? " ~" : "");
}

std::string by_kind(const Profile& profile, size_t width) {
  constexpr double kBarLength = 20;
  Table table(
      {{"Time"}, {"Share"}, {"Calls"}, {"Kind", Content::Text}, {"Mostly", Content::Text}, {"", Content::Text}});
  for (const Group& group : group_ops(profile, [&](const ProfiledOp& op) { return profile.simulation_of(op).name; })) {
    const double share = group.kernel_ns / profile.kernel_ns;
    table.add({duration_text(group.kernel_ns), share_text(share), count_text(group.calls),
               marked(profile.simulation_of(*group.first).name, group), group.main_bound(),
               std::string(std::lround(share * kBarLength), '#')});
  }
  return "Kernel time by kind of op\n" + table.render(width);
}

// "2D, HiFi2: 32x2048, 2048x512 bfp8 -> 32x512". The usual format, bf16, goes unsaid.
std::string op_note(const Simulation& simulation) {
  const auto list = [](const std::vector<kernels::TensorSpec>& tensors) {
    std::vector<std::string> texts;
    texts.reserve(tensors.size());
    for (const kernels::TensorSpec& tensor : tensors) {
      texts.push_back(runtime::shape_text(tensor) +
                      (tensor.dtype == kernels::DataType::BFloat16 ? "" : " " + to_string(tensor.dtype)) +
                      (tensor.memory == kernels::MemoryConfig() ? "" : " in " + to_string(tensor.memory)));
    }
    return fmt::format("{}", fmt::join(texts, ", "));
  };
  std::string variant = simulation.detail;
  if (const auto fidelity = runtime::fidelity_text(simulation.spec))
    variant += (variant.empty() ? "" : ", ") + *fidelity;
  return fmt::format("{}{}{} -> {}", variant, variant.empty() ? "" : ": ", list(simulation.spec.inputs),
                     list(simulation.spec.outputs));
}

// A bare label such as "add" could be any of many ops, so its place is given too.
std::string source_text(const compiler::Source& source) {
  if (source.name.find_first_of("./") != std::string::npos) return source.name;
  return source.name.empty() ? source.location : source.name + " " + source.location;
}

std::string costliest(const Profile& profile, size_t top, size_t width) {
  std::vector<Group> groups = group_ops(profile, [](const ProfiledOp& op) { return op.simulation; });
  groups.resize(std::min(groups.size(), top));
  Table table({{"Time"},
               {"Share"},
               {"Calls"},
               {"Op", Content::Text},
               {"Cores"},
               {"Bound", Content::Text},
               {"Padding"},
               {"Source", Content::Path}});
  for (const Group& group : groups) {
    const Simulation& simulation = profile.simulation_of(*group.first);
    table.add({duration_text(group.kernel_ns), share_text(group.kernel_ns / profile.kernel_ns), count_text(group.calls),
               marked(simulation.name, group), count_text(std::ssize(simulation.stats.cores)), group.main_bound(),
               share_text(runtime::padding_waste(simulation.spec)), source_text(group.first->source)},
              op_note(simulation));
  }
  return "Costliest ops, with identical calls added up\n" + table.render(width);
}

// Every distinct reason is shown, however little time it concerns.
std::string approximations(const Profile& profile, size_t width) {
  Table table({{"Time"}, {"Share"}, {"Calls"}, {"Op", Content::Text}, {"Source", Content::Path}});
  const auto key_of = [](const ProfiledOp& op) {
    return op.approximation ? std::pair<std::string_view, std::string_view>(*op.approximation, op.ttnn_op)
                            : std::pair<std::string_view, std::string_view>();
  };
  for (const Group& group : group_ops(profile, key_of)) {
    if (!group.first->approximation) continue;
    table.add({duration_text(group.kernel_ns), share_text(group.kernel_ns / profile.kernel_ns), count_text(group.calls),
               group.first->ttnn_op, source_text(group.first->source)},
              *group.first->approximation);
  }
  return paragraph("~ " + approximate_share(profile), width) + table.render(width);
}

std::string host_ops(const Profile& profile, size_t width) {
  constexpr size_t kMostListed = 10;
  Table table({{"Op", Content::Text}, {"Source", Content::Path}, {"At", Content::Path}});
  for (size_t index = 0; index < std::min(profile.host_ops.size(), kMostListed); ++index) {
    const compiler::HostOp& op = profile.host_ops[index];
    table.add({op.ttnn_op, op.source.name, op.source.location});
  }
  return fmt::format("On the host in each iteration, and not timed: {}\n{}{}",
                     count_text(std::ssize(profile.host_ops), "op"), table.render(width),
                     profile.host_ops.size() > kMostListed ? "  --json lists them all.\n" : "");
}

// Empty unless the plan is ours, and far from the best that the compiler can make.
std::string what_to_try(const Profile& profile) {
  if (profile.author != compiler::PlanAuthor::Tensim) return "";
  const bool multiplies_float32 = std::ranges::any_of(profile.simulations, [](const Simulation& each) {
    return each.spec.traits().is_product && each.spec.inputs[0].dtype == kernels::DataType::Float32 &&
           each.spec.inputs[0].dim(-1) > 1;
  });
  const bool may_narrow = multiplies_float32 && !profile.options.dtype;
  if (profile.options.level > 0 && profile.traced && !may_narrow) return "";
  return fmt::format("For speed, try{}{}{}. `tensim explain` times such changes.\n",
                     profile.options.level < 2 ? " -O2" : "", profile.traced ? "" : " --trace",
                     may_narrow ? " --dtype bf16" : "");
}

}  // namespace

std::string run_title(const Profile& profile) {
  const runtime::BoardSummary& board = profile.board;
  const compiler::CompileOptions& options = profile.options;
  const std::string chips = profile.mesh.chips() > 1 ? to_string(profile.mesh) + " chips of "
                            : board.chips > 1        ? "one chip of "
                                                     : "";
  std::string text = fmt::format("{} on {} ({}{}x{} cores at {:.0f} MHz)", profile.model, board.name, chips,
                                 board.grid.x, board.grid.y, board.clock_mhz);
  text += ", " + plan_text(profile);
  if (!options.rings) text += ", no rings";
  if (profile.traced) text += ", traced";
  if (options.dtype) text += ", " + to_string(*options.dtype);
  if (options.weight_dtype) text += ", " + to_string(*options.weight_dtype) + " weights";
  if (options.kv_dtype) text += ", " + to_string(*options.kv_dtype) + " cache";
  if (options.fidelity) text += fmt::format(", {}", boost::describe::enum_to_string(*options.fidelity, ""));
  if (options.ttnn_fidelity) text += ", TTNN's fidelities";
  if (!options.fp32_dest_acc) text += ", 16-bit sums";
  if (std::ranges::count(options.disabled_fusions, "all") > 0) {
    text += ", without fusions";
  } else if (!options.disabled_fusions.empty()) {
    text += fmt::format(", without {}", fmt::join(options.disabled_fusions, ", "));
  }
  if (!options.overrides.empty()) text += ", " + count_text(std::ssize(options.overrides), "override");
  return text;
}

std::string run_report(const Profile& profile, size_t top, size_t width) {
  std::string text = paragraph(run_title(profile), width);
  if (profile.ops.empty()) {
    text += '\n' + paragraph(
                       "No op runs on the device in each iteration: the graph only makes views, or depends only on "
                       "parameters and constants (see --no-const-eval).",
                       width);
  } else {
    text += '\n' + totals(profile, width) + '\n' + by_kind(profile, width);
    if (top > 0) text += '\n' + costliest(profile, top, width);
  }
  if (profile.approximate_ns() > 0) text += '\n' + approximations(profile, width);
  if (!profile.host_ops.empty()) text += '\n' + host_ops(profile, width);

  std::string notes;
  for (const std::string& note : profile.notes) notes += paragraph(note, width);
  if (!std::ranges::all_of(profile.simulations, &Simulation::checked_against_silicon))
    notes += paragraph("* Has kernels that were never checked against a measurement on this chip.", width);
  if (profile.mesh.chips() == 1 && profile.board.chips > 1)
    notes += paragraph(fmt::format("It uses one of the board's {0} chips. --mesh 1x{0} splits its weights, {0}x1 its "
                                   "batch, and auto picks the fastest.",
                                   profile.board.chips),
                       width);
  if (profile.ops_evaluated_once > 0)
    notes += fmt::format("Evaluated once beforehand: {} on parameters and constants.\n",
                         count_text(profile.ops_evaluated_once, "op"));
  if (profile.first_iteration && !profile.first_iteration->host_ops.empty()) {
    std::set<std::string> names;
    for (const compiler::HostOp& op : profile.first_iteration->host_ops) names.insert(op.ttnn_op);
    notes +=
        paragraph(fmt::format("Of those, on the host and not timed: {} ({}).",
                              count_text(std::ssize(profile.first_iteration->host_ops), "op"), fmt::join(names, ", ")),
                  width);
  }
  if (!profile.ops.empty())
    notes += fmt::format("The kernels are modelled on ttnn {}.\n", kernels::kModelledTtnn) + what_to_try(profile);
  return notes.empty() ? text : text + '\n' + notes;
}

}  // namespace tensim::viz
