#include "analysis/capacity/capacity.h"

#include <algorithm>
#include <deque>

#include "analysis/capacity/board_capacity.h"
#include "base/described_json.h"
#include "runtime/profile/profile_json.h"

// A row passes from the process that worked it out.
namespace tensim {
template <>
struct OwnJson<runtime::Estimate> {
  static nlohmann::json write(const runtime::Estimate& value) { return std::pair(value.ns, value.errors); }
  static void read(const nlohmann::json& json, runtime::Estimate& value) { value = {json.at(0), json.at(1)}; }
};
namespace runtime {
BOOST_DESCRIBE_STRUCT(Rates, (), (flops_per_s, flops_share, dram_bytes_per_s, dram_share))
}
}  // namespace tensim

namespace tensim::analysis {

BOOST_DESCRIBE_STRUCT(ServedMemory, (), (weights, cache, activations))
BOOST_DESCRIBE_STRUCT(Limit, (), (most, mesh))
BOOST_DESCRIBE_STRUCT(StepTime, (), (time, rates, approximate_share))
BOOST_DESCRIBE_STRUCT(CurvePoint, (), (users, token_ns))
BOOST_DESCRIBE_STRUCT(CapacityRow, (),
                      (board, dram_size, error, mesh, memory, max_context, max_users, first_token, token, mesh_note,
                       notes, fits_with, curve))

namespace {

using BoardGroup = std::vector<size_t>;

// Boards of as many like chips launch the same ops, and differ only in their collectives. The largest come first, as
// they have the most meshes to try.
std::vector<BoardGroup> like_boards(const std::vector<sim::Board>& boards) {
  std::map<std::pair<int, std::string>, BoardGroup> by_chips;
  for (size_t index = 0; index < boards.size(); ++index)
    by_chips[{-boards[index].mesh.shape.chips(), runtime::chip_key(boards[index])}].push_back(index);
  std::vector<BoardGroup> groups;
  groups.reserve(by_chips.size());
  for (auto& [chips, group] : by_chips) groups.push_back(std::move(group));
  return groups;
}

std::vector<CapacityRow> rows_of_group(ServedModel& model, const std::vector<sim::Board>& boards,
                                       const BoardGroup& group, const Parallelism& parallelism) {
  std::vector<CapacityRow> rows;
  std::deque<runtime::Simulations> simulations;
  for (const size_t index : group) {
    runtime::Simulations& own = simulations.emplace_back(boards[index], parallelism, model.request().options.exact);
    for (size_t earlier = 0; earlier < rows.size(); ++earlier) own.take_from(simulations[earlier]);
    rows.push_back(board_capacity(model, own));
  }
  return rows;
}

}  // namespace

runtime::RunOptions serving_options() {
  return {.compile = {.weight_dtype = kernels::DataType::Bfp8,
                      .fidelity = kernels::MathFidelity::HiFi2,
                      .level = 2,
                      .kv_dtype = kernels::DataType::Bfp8},
          .traced = true,
          .auto_mesh = true};
}

std::vector<std::string> expand_boards(const std::vector<std::string>& names) {
  std::vector<std::string> all = sim::board_names();
  std::map<std::string, std::pair<int, Bytes>> sizes;
  for (const std::string& name : all) {
    const sim::Board board = sim::load_board(name);
    sizes[name] = {board.mesh.shape.chips(), board.dram_size()};
  }
  std::ranges::sort(all, {}, [&](const std::string& name) { return std::pair(sizes.at(name), name); });
  std::vector<std::string> expanded;
  for (const std::string& name : names) {
    for (const std::string& each : name == "all" ? all : std::vector{name}) {
      if (std::ranges::count(expanded, each) == 0) expanded.push_back(each);
    }
  }
  return expanded;
}

Capacity capacity(const CapacityRequest& request, const std::vector<sim::Board>& boards, const Progress& progress) {
  if (boards.empty()) throw Error("capacity needs at least one board");
  if (progress) progress(0, boards.size());
  ServedModel model(request);
  if (progress) progress(0, boards.size());
  Capacity result{request, model.context(), model.max_positions(), std::vector<CapacityRow>(boards.size())};
  const std::vector<BoardGroup> groups = like_boards(boards);

  // Compiling takes one processor, so groups go side by side. Each may use a second while it simulates.
  const int jobs = request.options.parallelism.jobs;
  const Parallelism within = groups.size() == 1 ? request.options.parallelism : Parallelism{jobs == 1 ? 1 : 2};
  const auto task = [&](size_t group) {
    return encode(rows_of_group(model, boards, groups[group], within))
        .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  };
  const auto count_boards = [&](size_t done, size_t /*groups*/) {
    size_t count = 0;
    for (size_t group = 0; group < done; ++group) count += groups[group].size();
    if (progress) progress(count, boards.size());
  };
  const std::vector<TaskResult> answers = run_in_workers(groups.size(), task, {jobs, count_boards});

  for (size_t group = 0; group < groups.size(); ++group) {
    std::vector<CapacityRow> rows;
    if (answers[group].succeeded) decode(nlohmann::json::parse(answers[group].text), rows);
    for (size_t place = 0; place < groups[group].size(); ++place) {
      const sim::Board& board = boards[groups[group][place]];
      result.rows[groups[group][place]] =
          rows.empty() ? CapacityRow{board.name, board.dram_size(), answers[group].text} : std::move(rows[place]);
    }
  }
  if (std::ranges::none_of(result.rows, &std::string::empty, &CapacityRow::error))
    throw Error("{} cannot be served on {}: {}", request.model, result.rows[0].board, result.rows[0].error);
  return result;
}

}  // namespace tensim::analysis
