#include "commands.h"

#include <boost/algorithm/string/predicate.hpp>

#include "analysis/compare/compare.h"
#include "analysis/plan_advice.h"
#include "base/error.h"
#include "base/files.h"
#include "common.h"
#include "runtime/profile/profile_file.h"
#include "runtime/simulate/run.h"
#include "runtime/values/evaluator.h"
#include "runtime/values/tensor_files.h"
#include "viz/exports/exports.h"
#include "viz/op_words.h"
#include "viz/progress_line.h"
#include "viz/reports/board_report.h"
#include "viz/reports/capacity_report.h"
#include "viz/reports/diff_report.h"
#include "viz/reports/explain_report.h"
#include "viz/reports/json_report.h"
#include "viz/reports/run_report.h"
#include "viz/reports/sweep_report.h"
#include "viz/reports/trace_report.h"
#include "viz/reports/values_report.h"
#include "viz/text.h"
#include "window.h"

namespace tensim {
namespace {

// A model may take long to import, so a mistake in the board shows first.
void check_board(const Arguments& arguments) {
  if (arguments.device || !compiler::holds_vendor_plan(arguments.model.name)) load_board(arguments);
}

void replay(const Arguments& arguments) {
  const analysis::CompareOptions& options = arguments.compare;
  if (!arguments.model.name.empty() || arguments.grid || options.first_signpost || options.last_signpost ||
      options.decode_position || arguments.view) {
    throw Error("{} is a NoC trace, which takes no MODEL, grid, signpost, decode position or --view",
                arguments.measured);
  }
  const auto json = open_output(arguments.json, {arguments.measured, arguments.device});
  const analysis::TraceReplay replay = analysis::replay_noc_trace(arguments.measured, load_board(arguments));
  if (json) json->write(viz::json_report(replay));
  print(viz::trace_report(replay, viz::terminal_width()));
}

}  // namespace

void devices(const Arguments& arguments) {
  if (arguments.device) {
    print(viz::board_report(load_board(arguments), viz::terminal_width()));
    return;
  }
  std::vector<sim::Board> boards;
  for (const std::string& name : sim::board_names()) boards.push_back(sim::load_board(name));
  print(viz::board_list(boards, viz::terminal_width()));
}

void run(const Arguments& arguments) {
  if (arguments.on_silicon) {
    run_on_silicon(arguments);
    return;
  }
  if (arguments.profiled || arguments.export_path) throw Error("--compare and --export-path need --target silicon");
  if (arguments.view) prepare_view(arguments);
  const runtime::RunOptions options = run_options(arguments);
  check_board(arguments);
  runtime::ModelRequest request = arguments.model;
  request.values = request.inputs || arguments.save_outputs || arguments.pcc;
  const auto json = open_output(
      arguments.json, {request.name, request.inputs, arguments.overrides, arguments.device, arguments.profile});
  const auto saved =
      open_output(arguments.profile, {request.name, request.inputs, arguments.overrides, arguments.device});
  const auto ttir = open_output(arguments.save_ttir, {request.name, request.inputs, arguments.overrides,
                                                      arguments.device, arguments.json, arguments.profile});
  if (arguments.save_outputs) runtime::check_output_folder(*arguments.save_outputs);

  const runtime::Model model(request);
  runtime::Simulations simulations(load_board(arguments, model), options.parallelism, options.exact);
  if (ttir) ttir->write(model.imported_text());
  if (arguments.pcc && model.has_host_flow())
    throw Error("--pcc needs one graph, and the host runs a loop or a branch of {}", request.name);
  compiler::Executable executable = model.compile(simulations, options);
  std::vector<kernels::HostArray> outputs;
  std::optional<runtime::PccReport> pcc;
  if (request.values) {
    const std::vector<kernels::HostArray> inputs = model.arguments(executable);
    outputs = model.has_host_flow() ? model.follow(inputs, simulations, options, executable)
                                    : runtime::Evaluator(executable).run(inputs);
    if (arguments.pcc) pcc = runtime::measure_pcc(executable, inputs);
  }
  runtime::Profile profile = runtime::run(executable, simulations, options);
  if (pcc && !pcc->results.empty()) profile.pcc = std::ranges::min(pcc->results);
  if (arguments.save_outputs) runtime::save_outputs(*arguments.save_outputs, outputs);
  if (json) json->write(viz::json_report(profile, pcc));
  if (saved) saved->write(runtime::serialize(profile));
  const size_t width = viz::terminal_width();
  print(viz::run_report(profile, arguments.top, width));
  if (request.values) print('\n' + viz::outputs_report(outputs, width));
  if (pcc) print('\n' + viz::pcc_report(*pcc, arguments.top, width));
  if (arguments.view) show_window({{{profile.model, profile}}, {}, arguments.window});
}

void compare(const Arguments& arguments) {
  if (boost::iends_with(arguments.measured, ".json")) {
    replay(arguments);
    return;
  }
  if (arguments.view) prepare_view(arguments);
  analysis::CompareOptions options = arguments.compare;
  if (arguments.device) options.board = sim::load_board(*arguments.device);
  options.grid = arguments.grid;
  options.exact = arguments.exact;
  options.parallelism = {arguments.jobs, viz::ProgressLine()};
  const std::string csv = runtime::find_ops_csv(arguments.measured);
  const auto json = open_output(arguments.json, {csv, arguments.model.name, arguments.overrides, arguments.device});
  const auto profile_on = [&](const sim::Board& board) {
    runtime::RunOptions own = run_options(arguments);
    own.first_iteration = false;
    runtime::Simulations simulations(board, own.parallelism, own.exact);
    runtime::ModelRequest request = arguments.model;
    if (compiler::holds_vendor_plan(request.name)) request.decode_position = options.decode_position;
    return runtime::run(runtime::Model(request).compile(simulations, own), simulations, own);
  };
  report(arguments.model.name.empty() ? analysis::compare_rows(csv, options)
                                      : analysis::compare_with_model(csv, profile_on, options),
         json, arguments);
}

void explain(const Arguments& arguments) {
  const runtime::RunOptions options = run_options(arguments);
  check_board(arguments);
  runtime::ModelRequest request = arguments.model;
  request.values = request.inputs || arguments.pcc;
  const auto json = open_output(arguments.json,
                                {request.name, request.inputs, arguments.ttir, arguments.overrides, arguments.device});
  const runtime::Model model(request);
  if (arguments.ttir && model.vendor_plan() == nullptr)
    throw Error("--ttir is for a plan that TT-Forge compiled, and {} is not one", model.name());
  runtime::Simulations simulations(load_board(arguments, model), options.parallelism, options.exact);
  const analysis::Explanation explanation = model.vendor_plan() != nullptr
                                                ? analysis::explain_plan(model, arguments.ttir, simulations, options)
                                                : analysis::explain(model, simulations, options);
  if (json) json->write(viz::explain_json(explanation));
  print(viz::explain_report(explanation, arguments.top, viz::terminal_width()));
}

void diff(const Arguments& arguments) {
  const auto& [first, second] = arguments.profiles;
  const auto json = open_output(arguments.json, {first, second});
  const std::array profiles = {runtime::load_profile(first), runtime::load_profile(second)};
  const analysis::Diff difference = analysis::diff(profiles[0], profiles[1]);
  if (json) json->write(viz::diff_json(difference));
  print(viz::diff_report(difference, arguments.top, viz::terminal_width()));
}

void view(const Arguments& arguments) {
  viz::ViewRequest request{.options = arguments.window};
  const auto add = [&](const std::string& path) {
    request.profiles.push_back({std::filesystem::path(path).filename(), runtime::load_profile(path)});
  };
  prepare_view(arguments);
  add(arguments.profiles[0]);
  if (!arguments.profiles[1].empty()) add(arguments.profiles[1]);
  show_window(std::move(request));
}

void export_profile(const Arguments& arguments) {
  const std::string& source = arguments.profiles[0];
  const auto csv = open_output(arguments.csv, {source, arguments.perfetto, arguments.noc_timeline});
  const auto trace = open_output(arguments.perfetto, {source, arguments.noc_timeline});
  const auto timeline = open_output(arguments.noc_timeline, {source});
  if (!csv && !trace && !timeline) throw Error("say what to write: --ops-csv, --perfetto or --noc-timeline FILE");
  const runtime::Profile profile = runtime::load_profile(source);
  if (profile.ops.empty()) throw Error("{} has no device ops", source);
  const std::optional<size_t> op =
      arguments.window.op ? std::optional(find_op(profile, *arguments.window.op)) : std::nullopt;
  const size_t noc_op = op.value_or(viz::costliest_op_with_noc_timeline(profile));
  // No file is written unless all can be.
  const std::string trace_bytes = trace ? viz::perfetto_trace(profile, op) : "";
  if (timeline) timeline->write(viz::noc_timeline(profile, noc_op));
  if (trace) trace->write(trace_bytes);
  if (csv) csv->write(viz::ops_csv(profile));
  if (!timeline && !(trace && op)) return;
  print(fmt::format("The op in detail is number {}: {}, from {}\n", noc_op,
                    viz::op_title(profile.simulation_of(profile.ops[noc_op])),
                    viz::printable(profile.ops[noc_op].source.name)));
}

void sweep(const Arguments& arguments) {
  const std::vector<analysis::SweepPoint> points = analysis::sweep_points(arguments.axes);
  if (arguments.plot) viz::check_plot_name(*arguments.plot);
  // A mistake at any point shows before the work starts.
  std::array<std::optional<OutputFile>, 3> files;
  for (const analysis::SweepPoint& places : points) {
    const Arguments point = at_point(arguments, analysis::values_at(arguments.axes, places));
    check_board(point);
    run_options(point);
    files = {open_output(point.csv, {point.model.name, point.overrides, point.device, point.json, point.plot}),
             open_output(point.json, {point.model.name, point.overrides, point.device, point.plot}),
             open_output(point.plot, {point.model.name, point.overrides, point.device})};
  }

  // Points with the same shapes share an import, and those with the same board their simulations.
  std::map<std::tuple<std::optional<int64_t>, std::optional<int64_t>, std::vector<std::string>>, runtime::Model> models;
  std::map<std::tuple<std::optional<std::string>, std::optional<GridSize>, std::vector<double>>, runtime::Simulations>
      boards;
  std::vector<analysis::SweepRow> rows;
  for (const analysis::SweepPoint& places : points) {
    const std::vector<std::string> values = analysis::values_at(arguments.axes, places);
    const Arguments point = at_point(arguments, values);
    const auto time = [&] {
      runtime::RunOptions options = run_options(point);
      options.first_iteration = false;
      std::vector<double> changes;
      changes.reserve(point.board_changes.size());
      for (const sim::BoardChange& change : point.board_changes) changes.push_back(change.value);
      const runtime::Model& model =
          models.try_emplace({point.model.batch, point.model.sequence, point.model.dims}, point.model).first->second;
      runtime::Simulations& simulations = boards
                                              .try_emplace({point.device, point.grid, changes},
                                                           load_board(point, model), options.parallelism, options.exact)
                                              .first->second;
      return runtime::run(model.compile(simulations, options), simulations, options);
    };
    rows.push_back({analysis::sweep_result(time), values});
  }
  std::vector<std::string> names;
  std::ranges::transform(arguments.axes, std::back_inserter(names), &analysis::SweepAxis::name);
  const analysis::Sweep result = analysis::make_sweep(arguments.model.name, std::move(names), std::move(rows));
  if (files[0]) files[0]->write(viz::sweep_csv(result));
  if (files[1]) files[1]->write(viz::sweep_json(result));
  if (files[2]) files[2]->write(viz::sweep_svg(result));
  print(viz::sweep_report(result, viz::terminal_width()));
}

void capacity(const Arguments& arguments) {
  if (arguments.plot) viz::check_plot_name(*arguments.plot);
  std::array<std::optional<OutputFile>, 3> files;
  std::vector<sim::Board> boards;
  Arguments one = arguments;
  for (const std::string& name : analysis::expand_boards(arguments.boards)) {
    one.device = name;
    boards.push_back(load_board(one));
    files = {open_output(one.csv, {one.overrides, one.device, one.json, one.plot}),
             open_output(one.json, {one.overrides, one.device, one.plot}),
             open_output(one.plot, {one.overrides, one.device})};
  }
  analysis::CapacityRequest request = arguments.serving;
  request.model = arguments.model.name;
  request.options = run_options(arguments);
  request.with_curves = arguments.plot.has_value();
  const analysis::Capacity result = analysis::capacity(request, boards, viz::ProgressLine("Timed", "boards"));
  if (files[0]) files[0]->write(viz::capacity_csv(result));
  if (files[1]) files[1]->write(viz::capacity_json(result));
  if (files[2]) files[2]->write(viz::capacity_svg(result));
  print(viz::capacity_report(result, viz::terminal_width()));
}

}  // namespace tensim
