// The commands that lead to a real card.
#include <fmt/format.h>

#include "base/error.h"
#include "commands.h"
#include "common.h"
#include "runtime/silicon/card.h"
#include "runtime/silicon/export.h"
#include "runtime/values/tensor_files.h"
#include "viz/reports/values_report.h"
#include "viz/text.h"

namespace tensim {
namespace {

// A model, compiled for export.
struct Compiled {
  Compiled(const Arguments& arguments, bool with_tensors)
      : options(run_options(arguments)), simulations(load_board(arguments), options.parallelism, options.exact) {
    runtime::ModelRequest request = arguments.model;
    request.values = with_tensors;
    const runtime::Model model(request);
    if (model.has_host_flow())
      throw Error("a TTNN program is one graph, and the host runs a loop or a branch of {}", request.name);
    options.target.exported = {arguments.export_path.value_or(""), arguments.language, with_tensors};
    executable = model.compile(simulations, options);
    if (with_tensors) tensors = model.arguments(executable);
    sources = {request.name, request.inputs.value_or("")};
  }

  runtime::RunOptions options;
  runtime::Simulations simulations;
  compiler::Executable executable;
  std::vector<kernels::HostArray> tensors;
  std::vector<std::string> sources;
};

}  // namespace

void codegen(const Arguments& arguments) {
  runtime::check_output_folder(*arguments.export_path);
  const bool with_tensors = arguments.export_tensors || arguments.model.inputs;
  const Compiled model(arguments, with_tensors);
  runtime::export_program(model.executable, model.simulations.board(), arguments.trace, *model.options.target.exported,
                          model.tensors, model.sources);
  const std::filesystem::path folder = viz::printable(*arguments.export_path);
  print(fmt::format("Wrote {}: {} TTNN calls an iteration, for {}, with {}.\n  On a card:  {}\n",
                    (folder / (arguments.language == compiler::Language::Python ? "main.py" : "main.cpp")).string(),
                    viz::count_text(std::ssize(model.executable.steps)), viz::printable(model.simulations.board().name),
                    with_tensors ? "the model's tensors" : "ones for its tensors", (folder / "run").string()));
  if (arguments.language == compiler::Language::Python) {
    print(fmt::format("  Simulated:  python -m tensim.ttnn --device {} {}\n",
                      viz::printable(arguments.device.value_or("n150")), (folder / "main.py").string()));
  }
}

void run_on_silicon(const Arguments& arguments) {
  if (arguments.pcc || arguments.profile)
    throw Error("--pcc and --profile are the simulator's. Leave out --target silicon");
  if ((arguments.json || arguments.view) && !arguments.profiled)
    throw Error("on silicon, --json and --view are of the comparison. Add --compare");
  if (arguments.view) prepare_view(arguments);
  const auto json = open_output(arguments.json,
                                {arguments.model.name, arguments.model.inputs, arguments.overrides, arguments.device});
  for (const std::optional<std::string>& folder : {arguments.save_outputs, arguments.export_path}) {
    if (folder) runtime::check_output_folder(*folder);
  }
  const runtime::Card card(arguments.export_path);
  const bool with_tensors = arguments.model.inputs || arguments.save_outputs;
  Compiled model(arguments, with_tensors);
  const sim::Board& board = model.simulations.board();
  const runtime::Card::Result result =
      card.run({model.executable, board, arguments.trace,
                with_tensors ? std::optional(std::span<const kernels::HostArray>(model.tensors)) : std::nullopt,
                arguments.profiled, model.sources});
  if (arguments.save_outputs) runtime::save_outputs(*arguments.save_outputs, result.outputs);
  print(fmt::format("{} ran on the card{}.\n\n{}", model.executable.name,
                    with_tensors ? "" : ", with ones for its tensors",
                    viz::outputs_report(result.outputs, viz::terminal_width())));
  if (!arguments.profiled) return;
  print("\n");
  // The card is profiled without a trace, so the plan is timed without one.
  model.options.traced = false;
  for (compiler::Step& step : model.executable.steps) {
    for (kernels::DeviceOp& op : step.device_ops) op.queue = compiler::Timing{}.queue();
  }
  const auto profile = [&](const sim::Board& /*of_the_file*/) {
    return runtime::run(model.executable, model.simulations, model.options);
  };
  report(analysis::compare_with_model(
             result.ops_csv, profile,
             {.board = board, .grid = board.grid, .first_signpost = std::string(compiler::kIterationSignpost)}),
         json, arguments);
}

}  // namespace tensim
