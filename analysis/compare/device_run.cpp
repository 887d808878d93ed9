#include "analysis/compare/device_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "kernels/collectives/point_to_point/op.h"
#include "kernels/core/ops.h"
#include "runtime/device_profile/choose_board.h"
#include "runtime/device_profile/stale_shapes.h"
#include "runtime/profile/op_text.h"
#include "runtime/simulate/run.h"

namespace tensim::analysis {
namespace {

// The first signpost with that label from `start` on.
size_t find_signpost(const runtime::OpRecords& records, const std::string& label, size_t start) {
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

ComparedRow describe_row(const runtime::OpRecord& record, const runtime::RowSpec& spec, runtime::RowShapes shapes) {
  ComparedRow row{.chip = record.chip,
                  .name = std::string(runtime::short_op_name(record.code)),
                  .remark = spec.remark,
                  .measured_cores = record.cores};
  if (record.kind == runtime::RowKind::HostOp) {
    row.status = RowStatus::HostOp;
  } else if (spec.op) {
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

}  // namespace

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
    run.comparison.rows.reserve(end - first);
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
Cycles duration_on(int chip, const std::set<int>& chips, const kernels::DeviceOp& op, const sim::RunStats& stats) {
  const kernels::ChipGroup* group = group_of(op);
  const auto place = static_cast<int>(std::distance(chips.begin(), chips.find(chip)));
  // A file of one chip may be tensim's own, which has the slowest.
  const bool is_placed = group != nullptr && chips.size() > 1 && !op.is<kernels::PointToPoint>();
  return is_placed ? stats.chips.at(group->mesh.position(place, group->axis)).duration : stats.duration;
}

}  // namespace tensim::analysis
