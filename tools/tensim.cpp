// The tensim command: its arguments, and which call each of them makes.
#include <CLI/CLI.hpp>
#include <charconv>
#include <cstring>

#include "runtime/compare/compare.h"
#include "runtime/files.h"
#include "runtime/profile_file.h"
#include "runtime/python.h"
#include "runtime/run.h"
#include "runtime/values/evaluator.h"
#include "runtime/values/tensor_files.h"
#include "sim/error.h"
#include "viz/board_report.h"
#include "viz/compare_report.h"
#include "viz/json_report.h"
#include "viz/progress_line.h"
#include "viz/run_report.h"
#include "viz/text.h"
#include "viz/trace_report.h"
#include "viz/values_report.h"

namespace tensim {
namespace {

using kernels::DataType;
using kernels::MathFidelity;

struct Arguments {
  runtime::ModelRequest model;
  std::string measured;
  std::optional<std::string> device;
  std::optional<GridSize> grid;
  int level = 0;
  bool trace = false;
  compiler::CompileOptions compile;
  runtime::CompareOptions compare;
  int jobs = 0;
  int top = 10;
  std::optional<std::string> json;
  std::optional<std::string> profile;
  std::optional<std::string> save_outputs;
  bool pcc = false;
};

GridSize parse_grid(const std::string& text) {
  GridSize grid;
  const char* const end = text.data() + text.size();
  const char* const cross = std::from_chars(text.data(), end, grid.x).ptr;
  if (cross == end || *cross != 'x' || std::from_chars(cross + 1, end, grid.y).ptr != end || grid.x < 1 || grid.y < 1) {
    throw CLI::ValidationError("--grid", fmt::format("{} should be columns x rows, such as 8x7", text));
  }
  return grid;
}

// An option whose value is one of a few words, in any case.
template <typename Target, typename Value>
void add_choice(CLI::App& command, const std::string& name, Target& target,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) {
    target = std::ranges::find(choices, word, &std::pair<std::string, Value>::first)->second;
  };
  command.add_option_function<std::string>(name, choose, help)
      ->transform(CLI::IsMember(words, CLI::ignore_case))
      ->option_text(CLI::detail::join(words, "|"));
}

void add_grid_option(CLI::App& command, Arguments& arguments) {
  command
      .add_option_function<std::string>(
          "--grid", [&](const std::string& text) { arguments.grid = parse_grid(text); },
          "The compute grid, such as 8x7")
      ->option_text("XxY");
}

void add_compile_options(CLI::App& command, Arguments& arguments) {
  compiler::CompileOptions& options = arguments.compile;
  command.add_option("-O", arguments.level, "Optimization level; only 0 so far")
      ->check(CLI::Range(0, 2))
      ->option_text("LEVEL");
  add_choice(command, "--weight-dtype", options.weight_dtype,
             std::vector<std::pair<std::string, DataType>>{{"bfp8", DataType::Bfp8}, {"bfp4", DataType::Bfp4}},
             "The weights' format (default: the graph's)");
  add_choice(command, "--math-fidelity", options.fidelity,
             std::vector<std::pair<std::string, MathFidelity>>{{"LoFi", MathFidelity::LoFi},
                                                               {"HiFi2", MathFidelity::HiFi2},
                                                               {"HiFi3", MathFidelity::HiFi3},
                                                               {"HiFi4", MathFidelity::HiFi4}},
             "Default: HiFi3 on Wormhole, HiFi4 on Blackhole");
  add_choice(command, "--fp32-dest-acc", options.fp32_dest_acc,
             std::vector<std::pair<std::string, bool>>{{"on", true}, {"off", false}},
             "Accumulate in 32 bits (default: on)");
  command.add_flag_callback(
      "--no-const-eval", [&] { options.const_eval = false; }, "Time the ops on parameters and constants too");
}

void add_shape_options(CLI::App& command, runtime::ModelRequest& model) {
  const CLI::Range size(1, 1 << 30);
  command.add_option("--dim", model.dims, "A named dimension of an ONNX or .pt2 model; may be repeated")
      ->allow_extra_args(false)
      ->option_text("NAME=N");
  command.add_option("--batch", model.batch, "The batch size, where the model leaves it open")
      ->check(size)
      ->option_text("N");
  command.add_option("--seq", model.sequence, "The sequence length, where the model leaves it open")
      ->check(size)
      ->option_text("N");
  command.add_flag("--decode", model.decode, "For hf: models, one new token on a cache of --seq positions");
}

void add_report_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--top", arguments.top, "How many ops to list (default: 10)")
      ->check(CLI::Range(0, 1'000'000))
      ->option_text("N");
  command.add_option("--json", arguments.json, "Write the result for scripts")->option_text("FILE");
  command.add_option("-j,--jobs", arguments.jobs, "Processes (default: one for each processor)")
      ->check(CLI::Range(1, 256))
      ->option_text("N");
}

void check_level(const Arguments& arguments) {
  if (arguments.level > 0)
    throw Error("-O{} is not available yet: tensim has no fusion or sharding passes so far. Use -O0", arguments.level);
}

// Refuses a path that cannot be written, or that would overwrite one of `others`.
std::optional<runtime::OutputFile> open_output(const std::optional<std::string>& path,
                                               std::initializer_list<std::optional<std::string>> others) {
  if (!path) return std::nullopt;
  for (const std::optional<std::string>& other : others) {
    std::error_code unknown;
    if (other == path || (other && std::filesystem::equivalent(*path, *other, unknown)))
      throw Error("cannot write {}: this command already uses that file", *path);
  }
  return runtime::OutputFile(*path);
}

void print(const std::string& report) {
  if (std::fputs(report.c_str(), stdout) == EOF || std::fflush(stdout) != 0)
    throw Error("cannot write the report: {}", std::strerror(errno));
}

sim::Board load_board(const Arguments& arguments) {
  const sim::Board board = sim::load_board(arguments.device.value_or("n150"));
  return arguments.grid ? board.with_grid(*arguments.grid) : board;
}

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
  check_level(arguments);
  const sim::Board board = load_board(arguments);
  runtime::ModelRequest request = arguments.model;
  request.values = request.inputs || arguments.save_outputs || arguments.pcc;
  const auto json = open_output(arguments.json, {request.name, request.inputs, arguments.device, arguments.profile});
  const auto saved = open_output(arguments.profile, {request.name, request.inputs, arguments.device});
  if (arguments.save_outputs) runtime::check_output_folder(*arguments.save_outputs);

  const runtime::Model model(request);
  const compiler::Executable executable = model.compile(board, arguments.compile);
  std::vector<kernels::HostArray> outputs;
  std::optional<runtime::PccReport> pcc;
  if (request.values) {
    const std::vector<kernels::HostArray> inputs = model.arguments(executable);
    outputs = runtime::Evaluator(executable).run(inputs);
    if (arguments.pcc) pcc = runtime::measure_pcc(executable, inputs);
  }
  const runtime::Profile profile =
      runtime::run(executable, board, {arguments.compile, arguments.trace, {arguments.jobs, viz::ProgressLine()}});
  if (arguments.save_outputs) runtime::save_outputs(*arguments.save_outputs, outputs);
  if (json) json->write(viz::json_report(profile, pcc));
  if (saved) saved->write(runtime::serialize(profile));
  const size_t width = viz::terminal_width();
  print(viz::run_report(profile, arguments.top, width));
  if (request.values) print('\n' + viz::outputs_report(outputs, width));
  if (pcc) print('\n' + viz::pcc_report(*pcc, arguments.top, width));
}

void replay(const Arguments& arguments) {
  const runtime::CompareOptions& options = arguments.compare;
  if (!arguments.model.name.empty() || arguments.grid || options.first_signpost || options.last_signpost ||
      options.decode_position) {
    throw Error("{} is a NoC trace, which takes no MODEL, grid, signpost or decode position", arguments.measured);
  }
  const auto json = open_output(arguments.json, {arguments.measured, arguments.device});
  const runtime::TraceReplay replay = runtime::replay_noc_trace(arguments.measured, load_board(arguments));
  if (json) json->write(viz::json_report(replay));
  print(viz::trace_report(replay, viz::terminal_width()));
}

void compare(const Arguments& arguments) {
  if (CLI::detail::to_lower(arguments.measured).ends_with(".json")) {
    replay(arguments);
    return;
  }
  check_level(arguments);
  runtime::CompareOptions options = arguments.compare;
  if (arguments.device) options.board = sim::load_board(*arguments.device);
  options.grid = arguments.grid;
  options.parallelism = {arguments.jobs, viz::ProgressLine()};
  const auto json = open_output(arguments.json, {arguments.measured, arguments.model.name, arguments.device});
  const runtime::Comparison comparison =
      arguments.model.name.empty() ? runtime::compare_rows(arguments.measured, options)
                                   : runtime::compare_with_model(arguments.measured, runtime::Model(arguments.model),
                                                                 arguments.compile, options);
  if (json) json->write(viz::json_report(comparison));
  print(viz::compare_report(comparison, arguments.top, viz::terminal_width()));
}

void add_devices(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("devices", "List the boards, or draw one");
  CLI::Option* board = command.add_option("BOARD", arguments.device, "A board's name or JSON file")->type_name("");
  add_grid_option(command, arguments);
  command.get_option("--grid")->needs(board);
  command.callback([&] { devices(arguments); });
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("run", "Compile a model, simulate it and show where the time goes");
  command.add_option("MODEL", arguments.model.name, "A TTIR, .pt2 or .onnx file, hf:ORG/NAME or zoo:NAME")
      ->required()
      ->type_name("");
  command.add_option("--device", arguments.device, "A board's name or JSON file (default: n150)")->option_text("BOARD");
  add_grid_option(command, arguments);
  command.add_flag("--trace", arguments.trace, "Replay the ops from a trace, without the host");
  add_compile_options(command, arguments);
  add_shape_options(command, arguments.model);
  command.add_option("--inputs", arguments.model.inputs, "Compute values from these tensors (npz or safetensors)")
      ->option_text("FILE");
  command.add_option("--save-outputs", arguments.save_outputs, "Write output_0.npy and so on")->option_text("DIR");
  command.add_flag("--pcc", arguments.pcc, "Set each op's values beside float32 on the CPU");
  command.add_option("--profile", arguments.profile, "Save the whole profile")->option_text("FILE");
  add_report_options(command, arguments);
  command.callback([&] { run(arguments); });
}

void add_compare(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("compare", "Show simulated times beside those of a device profile");
  command.add_option("FILE", arguments.measured, "An ops_perf_results CSV, or a NoC trace (.json)")
      ->required()
      ->type_name("");
  CLI::Option* model =
      command.add_option("MODEL", arguments.model.name, "A model, to line its ops up with the rows")->type_name("");
  command.add_option("--device", arguments.device, "A board's name or JSON file (default: from FILE)")
      ->option_text("BOARD");
  add_grid_option(command, arguments);
  command.add_option("--signpost", arguments.compare.first_signpost, "Take the rows after this signpost")
      ->option_text("LABEL");
  command.add_option("--end-signpost", arguments.compare.last_signpost, "Take the rows before this signpost")
      ->option_text("LABEL");
  command
      .add_option("--decode-position", arguments.compare.decode_position,
                  "Decode attention's position (default: cache full)")
      ->check(CLI::Range(0, 1 << 30))
      ->option_text("N");
  add_report_options(command, arguments);
  const size_t own_options = command.get_options().size();
  add_compile_options(command, arguments);
  add_shape_options(command, arguments.model);
  for (size_t index = own_options; index < command.get_options().size(); ++index)
    command.get_options()[index]->needs(model)->group("With MODEL");
  command.callback([&] { compare(arguments); });
}

void add_zoo(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("zoo", "List and run the model zoo; see `tensim zoo --help`");
  command.prefix_command()->set_help_flag();
  command.callback([&] { runtime::become_python("tensim_zoo", command.remaining()); });
}

int fail(std::string_view message, int status) {
  fmt::print(stderr, "tensim: {}\n", viz::printable(message, true));
  return status;
}

}  // namespace
}  // namespace tensim

int main(int argc, char** argv) {
  tensim::Arguments arguments;
  CLI::App app("Predicts how long a model takes on a Tenstorrent chip, and shows why.", "tensim");
  app.set_version_flag("--version", "tensim " TENSIM_VERSION);
  app.require_subcommand(0, 1);
  tensim::add_devices(app, arguments);
  tensim::add_run(app, arguments);
  tensim::add_compare(app, arguments);
  tensim::add_zoo(app);
  try {
    app.parse(argc, argv);
    return app.get_subcommands().empty() ? tensim::fail("a command is needed\n\n" + app.help(), 2) : 0;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return tensim::fail(fmt::format("{}\nSee `tensim --help` or `tensim COMMAND --help`.", error.what()), 2);
  } catch (const std::exception& error) {
    return tensim::fail(error.what(), 1);
  }
}
