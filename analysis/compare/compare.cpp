#include "analysis/compare/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/alignment.h"
#include "analysis/compare/device_run.h"
#include "kernels/core/ops.h"
#include "runtime/profile/op_text.h"
#include "runtime/simulate/op_batch.h"
#include "runtime/simulate/run.h"

namespace tensim::analysis {
namespace {

void set_simulated(ComparedRow& row, const runtime::Simulation& simulation, const sim::Board& board,
                   const std::set<int>& chips) {
  const sim::RunStats& stats = simulation.stats;
  row.simulated_ns = board.to_ns(duration_on(row.chip, chips, simulation.spec, stats));
  row.simulated_cores = static_cast<int>(stats.launched_cores());
  for (int risc = 0; risc < sim::kRiscCount; ++risc) {
    if (const auto duration = runtime::risc_duration(stats, static_cast<sim::Risc>(risc)))
      row.simulated_risc_ns.at(risc) = board.to_ns(*duration);
  }
}

}  // namespace

Comparison compare_rows(const std::filesystem::path& ops_csv, const CompareOptions& options) {
  auto [board, comparison, specs] = read_device_run(ops_csv, options);
  const std::set<int> chips = chips_of(comparison);
  if (chips.size() > 1) {
    comparison.notes.push_back(fmt::format(
        "The rows are from {} chips, taken to be numbered row by row. Times are summed over all.", chips.size()));
  }
  runtime::OpBatch batch;
  std::map<const runtime::RowSpec*, size_t> outcome_of_spec;
  for (const ComparedRow& row : comparison.rows) {
    const runtime::RowSpec& spec = specs[row.row];
    if (spec.op && !outcome_of_spec.contains(&spec)) outcome_of_spec[&spec] = batch.add(*spec.op);
  }
  const std::vector<runtime::Outcome> outcomes =
      batch.simulate(board, {.check_l1 = false, .skip_ahead = !options.exact}, options.parallelism);
  runtime::Profile& profile = comparison.profile = {.model = comparison.file,
                                                    .author = compiler::PlanAuthor::DeviceProfile,
                                                    .board = comparison.board,
                                                    .traced = true};
  std::map<size_t, size_t> simulation_of_outcome;
  profile.ops.reserve(comparison.rows.size());
  for (ComparedRow& row : comparison.rows) {
    const runtime::RowSpec& spec = specs[row.row];
    if (!spec.op) continue;
    const runtime::Outcome& outcome = outcomes[outcome_of_spec.at(&spec)];
    if (outcome.stats) {
      const auto [entry, is_new] =
          simulation_of_outcome.try_emplace(outcome_of_spec.at(&spec), profile.simulations.size());
      // Only now is the op known to be sound.
      if (is_new) profile.simulations.push_back(runtime::describe(*spec.op, *outcome.stats, board));
      row.op = profile.ops.size();
      profile.ops.push_back({entry->second, "", {fmt::format("line {}", row.line), comparison.file}});
      kernels::add_approximation(row.remark, kernels::approximation_of_launch(*spec.op, board));
      kernels::add_approximation(row.remark, other_kernels(*spec.op, spec.kernel_sources));
      if (!row.remark.empty()) profile.ops.back().approximation = row.remark;
      row.detail = profile.simulations[entry->second].detail;
      set_simulated(row, profile.simulations[entry->second], board, chips);
      if (const kernels::ChipGroup* group = group_of(profile.simulations[entry->second].spec))
        profile.mesh = group->mesh;
    } else {
      row.status = RowStatus::NotModelled;
      row.remark = outcome.failure;
    }
  }
  runtime::schedule(profile, board);
  return std::move(comparison);
}

Comparison compare_with_model(const std::filesystem::path& ops_csv, const Profiler& profiler,
                              const CompareOptions& options) {
  auto [board, comparison, specs] = read_device_run(ops_csv, options);
  const std::set<int> chips = chips_of(comparison);
  if (chips.size() > 1) {
    comparison.notes.push_back(
        fmt::format("The rows are from {} chips. Only chip {} is compared.", chips.size(), *chips.begin()));
    std::erase_if(comparison.rows, [&](const ComparedRow& row) {
      return row.status != RowStatus::HostOp && row.chip != *chips.begin();
    });
  }
  const runtime::Profile& profile = comparison.profile = profiler(board);
  comparison.model = profile.model;

  std::vector<const kernels::DeviceOp*> device_ops;
  device_ops.reserve(comparison.rows.size());
  for (const ComparedRow& row : comparison.rows)
    device_ops.push_back(specs[row.row].op ? &*specs[row.row].op : nullptr);
  std::vector<const kernels::DeviceOp*> model_ops;
  model_ops.reserve(profile.ops.size());
  for (const runtime::ProfiledOp& op : profile.ops) model_ops.push_back(&profile.simulation_of(op).spec);

  const std::vector<std::optional<size_t>> counterparts = align(device_ops, model_ops);
  std::vector<bool> matched(model_ops.size());
  for (size_t index = 0; index < counterparts.size(); ++index) {
    ComparedRow& row = comparison.rows[index];
    if (const std::optional<size_t> counterpart = counterparts[index]) {
      const runtime::ProfiledOp& op = profile.ops[*counterpart];
      matched[*counterpart] = true;
      row.op = counterpart;
      set_simulated(row, profile.simulation_of(op), board, chips);
      row.detail = profile.simulation_of(op).detail;
      row.source = op.source;
      row.remark = differences(*device_ops[index], *model_ops[*counterpart]);
      row.status = row.remark.empty() ? RowStatus::Simulated : RowStatus::Differs;
    } else if (row.status == RowStatus::Simulated) {
      row.status = RowStatus::Extra;
      row.remark.clear();
    }
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    const runtime::Simulation& simulation = profile.simulation_of(profile.ops[index]);
    if (!matched[index])
      comparison.missing.push_back(
          {simulation.name, runtime::tensors_text(simulation.spec), profile.ops[index].source, simulation.kernel_ns});
  }
  return std::move(comparison);
}

}  // namespace tensim::analysis
