#include "analysis/compare/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/alignment.h"
#include "base/error.h"
#include "kernels/collectives/point_to_point/op.h"
#include "kernels/core/ops.h"
#include "runtime/device_profile/choose_board.h"
#include "runtime/device_profile/op_specs.h"
#include "runtime/device_profile/stale_shapes.h"
#include "runtime/profile/op_text.h"
#include "runtime/simulate/op_batch.h"
#include "runtime/simulate/run.h"

namespace tensim::analysis {
namespace {

// The first signpost with that label from `start` on.
size_t find_signpost(const std::vector<runtime::OpRecord>& records, const std::string& label, size_t start) {
  constexpr size_t kMostListed = 20;
  std::vector<std::string> others;
  for (size_t index = start; index < records.size(); ++index) {
    if (records[index].kind != runtime::RowKind::Signpost) continue;
    if (records[index].code == label) return index;
    const std::string quoted = fmt::format("\"{:.60}\"", records[index].code);
    if (others.size() < kMostListed && std::ranges::count(others, quoted) == 0) others.push_back(quoted);
  }
  throw Error("there is no signpost \"{}\"{}. {}", label, start > 0 ? " after the first one" : "",
              others.empty() ? "There are none to choose from"
                             : fmt::format("Some that are there: {}", fmt::join(others, ", ")));
}

// A bad timestamp stretches a kernel, and takes as much from the gap before or after it.
std::vector<bool> find_absurd(const runtime::OpsCsv& csv) {
  constexpr double kLongestOverlapNs = 1e6;
  const auto cancels = [=](const runtime::Measurement& kernel, const runtime::Measurement& gap) {
    const double duration = kernel.kernel_ns.value_or(0);
    return duration > kLongestOverlapNs && -gap.gap_ns.value_or(0) > std::max(kLongestOverlapNs, duration / 2);
  };
  std::vector<bool> absurd(csv.records.size());
  std::map<int, size_t> previous;  // By chip.
  for (size_t index = 0; index < absurd.size(); ++index) {
    if (csv.records[index].kind != runtime::RowKind::DeviceOp) continue;
    const runtime::Measurement& measurement = csv.measurements[index];
    const auto [before, is_first] = previous.try_emplace(csv.records[index].chip, index);
    absurd[index] = measurement.kernel_ns.value_or(0) < 0 || cancels(measurement, measurement);
    if (!is_first && cancels(csv.measurements[before->second], measurement)) absurd[before->second] = true;
    before->second = index;
  }
  return absurd;
}

// The selected rows of a file, read but not yet simulated.
struct DeviceRun {
  sim::Board board;
  Comparison comparison;
  std::vector<runtime::RowSpec> specs;  // By ComparedRow::row.
};

ComparedRow describe_row(const runtime::OpRecord& record, const runtime::RowSpec& spec, runtime::RowShapes shapes) {
  ComparedRow row{.chip = record.chip,
                  .name = std::string(runtime::short_op_name(record.code)),
                  .remark = spec.remark,
                  .measured_cores = record.cores};
  if (record.kind == runtime::RowKind::HostOp) {
    row.status = RowStatus::HostOp;
  } else if (spec.op) {
    row.kernel_sources = record.kernel_sources;
    row.tensors = runtime::tensors_text(*spec.op);
    row.fidelity = runtime::fidelity_text(*spec.op);
    if (shapes == runtime::RowShapes::Unknown) {
      row.status = RowStatus::StaleShapes;
      row.remark = "its shapes may be those of an earlier row";
    } else if (shapes == runtime::RowShapes::Recovered) {
      kernels::add_approximation(
          row.remark, "it is printed with the shapes of an earlier row, so its own are taken from the rows around it");
    }
  } else {
    row.status = RowStatus::NotModelled;
    row.tensors = runtime::tensors_text({.inputs = record.inputs, .outputs = record.outputs});
  }
  return row;
}

DeviceRun read_device_run(const std::filesystem::path& path, const CompareOptions& options) {
  runtime::OpsCsv csv = runtime::read_ops_csv(path);
  const std::vector<runtime::RowShapes> shapes = runtime::recover_stale_shapes(csv.records);
  try {
    const size_t first = options.first_signpost ? find_signpost(csv.records, *options.first_signpost, 0) + 1 : 0;
    const size_t end =
        options.last_signpost ? find_signpost(csv.records, *options.last_signpost, first) : csv.records.size();
    const auto [board, notes] = runtime::choose_board(csv.records, options.board, options.grid);
    DeviceRun run{board,
                  {.file = path.filename().string(), .board = runtime::summarize(board), .notes = notes},
                  runtime::to_op_specs(csv.records, board, options.decode_position)};
    const std::vector<bool> absurd = find_absurd(csv);
    for (size_t index = first; index < end; ++index) {
      if (csv.records[index].kind == runtime::RowKind::Signpost) continue;
      ComparedRow& row =
          run.comparison.rows.emplace_back(describe_row(csv.records[index], run.specs[index], shapes[index]));
      row.row = index;
      row.line = csv.lines[index];
      row.measured = csv.measurements[index];
      row.absurd = absurd[index];
    }
    if (std::ranges::all_of(run.comparison.rows,
                            [](const ComparedRow& row) { return row.status == RowStatus::HostOp; })) {
      throw Error("there are no device ops in the range that the signposts select");
    }
    return run;
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

std::set<int> chips_of(const Comparison& comparison) {
  std::set<int> chips;
  for (const ComparedRow& row : comparison.rows) {
    if (row.status != RowStatus::HostOp) chips.insert(row.chip);
  }
  return chips;
}

// A file does not say where its chips lie, so they are taken in the order of their numbers, row by row.
void set_simulated(ComparedRow& row, const runtime::Simulation& simulation, const sim::Board& board,
                   const std::set<int>& chips) {
  const sim::RunStats& stats = simulation.stats;
  const kernels::ChipGroup* group = group_of(simulation.spec);
  const auto place = static_cast<int>(std::distance(chips.begin(), chips.find(row.chip)));
  // A file of one chip may be tensim's own, which has the slowest.
  const bool is_placed = group != nullptr && chips.size() > 1 && !simulation.spec.is<kernels::PointToPoint>();
  row.simulated_ns =
      board.to_ns(is_placed ? stats.chips.at(group->mesh.position(place, group->axis)).duration : stats.duration);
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
  std::map<size_t, size_t> outcome_of_row;
  for (const ComparedRow& row : comparison.rows) {
    if (const auto& op = specs[row.row].op) outcome_of_row[row.row] = batch.add(*op);
  }
  const std::vector<runtime::Outcome> outcomes = batch.simulate(board, {.check_l1 = false}, options.parallelism);
  runtime::Profile& profile =
      comparison.profile = {.model = comparison.file, .board = comparison.board, .traced = true};
  std::map<size_t, size_t> simulation_of_outcome;
  for (ComparedRow& row : comparison.rows) {
    if (!outcome_of_row.contains(row.row)) continue;
    const runtime::Outcome& outcome = outcomes[outcome_of_row.at(row.row)];
    if (outcome.stats) {
      const auto [entry, is_new] =
          simulation_of_outcome.try_emplace(outcome_of_row[row.row], profile.simulations.size());
      // Only now is the op known to be sound.
      if (is_new) profile.simulations.push_back(runtime::describe(*specs[row.row].op, *outcome.stats, board));
      row.op = profile.ops.size();
      profile.ops.push_back({entry->second, "", {fmt::format("line {}", row.line), comparison.file}});
      kernels::add_approximation(row.remark, kernels::approximation_of_launch(*specs[row.row].op, board));
      kernels::add_approximation(row.remark, other_kernels(*specs[row.row].op, row.kernel_sources));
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
  return comparison;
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
  return comparison;
}

}  // namespace tensim::analysis
