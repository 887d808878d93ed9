#include "calibration/cases.h"

#include <fmt/format.h>

#include <unordered_map>

#include "analysis/compare/device_run.h"
#include "base/error.h"
#include "kernels/core/ops.h"

namespace tensim::calibration {
namespace {

using analysis::ComparedRow;
using Rows = std::vector<const ComparedRow*>;

// A collective's time differs from chip to chip, so it is averaged over the same rows as the measurement.
Case modelled_case(const kernels::DeviceOp& op, const Rows& rows, const SharedBoard& board, const std::set<int>& chips,
                   const runtime::RowSpecs& specs) {
  Case result = op_case("", op, board, 0);
  std::vector<int> row_chips;
  for (const ComparedRow* row : rows) {
    row_chips.push_back(row->chip);
    result.approximate |= !row->remark.empty() || !other_kernels(op, specs[row->row].kernel_sources).empty();
  }
  result.simulate = [op, row_chips, chips](const sim::Board& trial) {
    const sim::RunStats stats = simulate(op, trial, {.check_l1 = false});
    double sum = 0;
    for (const int chip : row_chips) sum += trial.to_ns(analysis::duration_on(chip, chips, op, stats));
    return sum / static_cast<double>(row_chips.size());
  };
  return result;
}

Case unmodelled_case(const ComparedRow& row, const SharedBoard& board, const std::string& reason) {
  return {.board = board,
          .simulate = [reason](const sim::Board&) -> double { throw Error("{}", reason); },
          .kernel = row.name};
}

}  // namespace

SharedBoard shared_board(const std::string& name) { return std::make_shared<const sim::Board>(board(name)); }

Case op_case(std::string label, const kernels::DeviceOp& op, const SharedBoard& board, double measured_ns) {
  return {.label = std::move(label),
          .board = board,
          .measured = measured_ns,
          .simulate =
              [op](const sim::Board& trial) { return trial.to_ns(simulate(op, trial, {.check_l1 = false}).duration); },
          .kernel = op_name(op),
          .approximate = !approximation_of_launch(op, *board).empty(),
          .checked = checked_against_silicon(op, *board)};
}

Cases profile_cases(const std::filesystem::path& ops_csv, const std::string& board_name,
                    std::optional<int64_t> decode_position) {
  const analysis::DeviceRun run =
      analysis::read_device_run(ops_csv, {.board = board(board_name), .decode_position = decode_position});
  const auto measured_on = std::make_shared<const sim::Board>(run.board);
  const std::set<int> chips = analysis::chips_of(run.comparison);

  std::vector<Rows> groups;
  std::unordered_map<kernels::DeviceOp, size_t, kernels::OpHash> by_op;
  std::map<std::string, size_t> by_text;
  for (const ComparedRow& row : run.comparison.rows) {
    const bool counts = row.status == analysis::RowStatus::Simulated || row.status == analysis::RowStatus::NotModelled;
    if (!counts || row.absurd || row.measured.kernel_ns.value_or(0) <= 0) continue;
    const std::optional<kernels::DeviceOp>& op = run.specs[row.row].op;
    const size_t index = op ? by_op.try_emplace(*op, groups.size()).first->second
                            : by_text.try_emplace(row.name + row.tensors, groups.size()).first->second;
    if (index == groups.size()) groups.emplace_back();
    groups[index].push_back(&row);
  }

  Cases cases;
  for (const Rows& rows : groups) {
    const ComparedRow& first = *rows.front();
    const std::optional<kernels::DeviceOp>& op = run.specs[first.row].op;
    try {
      cases.push_back(op ? modelled_case(*op, rows, measured_on, chips, run.specs)
                         : unmodelled_case(first, measured_on, first.remark));
    } catch (const Error& error) {
      cases.push_back(unmodelled_case(first, measured_on, error.what()));
    }
    Case& added = cases.back();
    added.label = fmt::format("line {}", first.line);
    added.rows = std::ssize(rows);
    for (const ComparedRow* row : rows) added.measured += *row->measured.kernel_ns / static_cast<double>(added.rows);
  }
  return cases;
}

}  // namespace tensim::calibration
