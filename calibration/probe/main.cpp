// tensim-probe: simulates published cases with other constants, for calibration/probe.py.
//
// Each line of its input is a request in JSON, and is answered by one line.
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/workers.h"
#include "calibration/cases.h"
#include "kernels/core/cost_reads.h"

namespace tensim::calibration {
namespace {

using nlohmann::json;

Cases cases_named(const json& request) {
  const std::string set = request.at("set");
  if (set == "vendor_ci") return vendor_ci_cases();
  const std::string board_name = request.at("board");
  if (set == "noc") return noc_sweep_cases(board_name, request.at("memory"), request.at("most_packets"));
  if (set == "eltwise") return eltwise_cases(board_name, request.at("side"));
  if (set == "convs") return conv_cases(board_name);
  if (set == "default_matmuls") return default_matmul_cases();
  if (set == "tuned_matmuls") return tuned_matmul_cases(board_name);
  if (set == "decode_matmuls") return decode_matmul_cases();
  if (set != "profile") throw Error("there is no set of cases '{}'", set);
  const std::optional<int64_t> position =
      request.contains("position") ? std::optional(request["position"].get<int64_t>()) : std::nullopt;
  return profile_cases(data_path(request.at("file")), board_name, position);
}

// Appends a set to the cases, and describes each of them.
json load(const json& request, Cases& cases) {
  json described = json::array();
  for (Case& each : cases_named(request)) {
    described.push_back({{"number", cases.size()},
                         {"label", each.label},
                         {"chip", each.board->architecture},
                         {"kernel", each.kernel},
                         {"approximate", each.approximate},
                         {"checked", each.checked},
                         {"rows", each.rows},
                         {"measured", each.measured}});
    cases.push_back(std::move(each));
  }
  return described;
}

// The keys of `values` are "section.name".
sim::Board with_values(const sim::Board& board, const json& values) {
  json config = json::parse(board.config);
  for (const auto& [key, value] : values.items()) {
    const size_t dot = key.find('.');
    config.at(key.substr(0, dot)).at(key.substr(dot + 1)) = value;
  }
  return sim::parse_board(config.dump(), board.name).with_grid(board.grid);
}

json simulate_case(const Case& each, const sim::Board& board) {
  const std::clock_t start = std::clock();
  double time = 0;
  const std::set<const Cycles*> costs = kernels::costs_read_by([&] { time = each.simulate(board); });
  std::vector<std::string> reads;
  for (const auto& [section, table] : {std::pair("step_cycles", &board.steps), std::pair("sfpu_cycles", &board.sfpu)}) {
    for (const auto& [name, cost] : *table) {
      if (costs.contains(&cost)) reads.push_back(fmt::format("{}.{}", section, name));
    }
  }
  return {{"time", time}, {"seconds", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC}, {"reads", reads}};
}

// "values" has every constant by chip, and each of "changes" replaces some. A task is [case, index of a change].
json simulate_tasks(const json& request, const Cases& cases) {
  std::map<std::tuple<std::string, int, int, size_t>, sim::Board> boards;
  std::vector<std::pair<const Case*, const sim::Board*>> tasks;
  for (const json& task : request.at("tasks")) {
    const Case& each = cases.at(task.at(0));
    const size_t change = task.at(1);
    const auto [entry, is_new] =
        boards.try_emplace({each.board->config, each.board->grid.x, each.board->grid.y, change});
    if (is_new) {
      json values = request.at("values").at(each.board->architecture);
      values.update(request.at("changes").at(change));
      entry->second = with_values(*each.board, values);
    }
    tasks.emplace_back(&each, &entry->second);
  }
  const auto simulate_one = [&](size_t task) { return simulate_case(*tasks[task].first, *tasks[task].second).dump(); };
  json outcomes = json::array();
  for (const TaskResult& result : run_in_workers(tasks.size(), simulate_one, {.jobs = request.at("jobs")}))
    outcomes.push_back(result.succeeded ? json::parse(result.text) : json{{"failure", result.text}});
  return outcomes;
}

void serve() {
  Cases cases;
  for (std::string line; std::getline(std::cin, line);) {
    const json request = json::parse(line);
    const json answer = request.contains("tasks") ? simulate_tasks(request, cases) : load(request, cases);
    std::cout << answer.dump(-1, ' ', true, json::error_handler_t::replace) << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace tensim::calibration

int main() {
  try {
    tensim::calibration::serve();
  } catch (const std::exception& error) {
    std::cerr << "tensim-probe: " << error.what() << '\n';
    return 1;
  }
}
