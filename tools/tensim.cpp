// The tensim command: its subcommands, and their arguments.
#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "base/error.h"
#include "base/python.h"
#include "commands.h"
#include "common.h"
#include "help.h"
#include "kernels/core/description.h"
#include "viz/text.h"

namespace tensim {
namespace {

void add_devices(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("devices", "List the boards, or draw one");
  CLI::Option* board = command.add_option("BOARD", arguments.device, "A board's name or JSON file")->type_name("");
  add_grid_option(command, arguments);
  command.get_option("--grid")->needs(board);
  command.callback([&] { devices(arguments); });
}

void add_view_option(CLI::App& command, Arguments& arguments) {
  command.add_flag("--view", arguments.view, "Then open the viewer");
  add_window_options(command, arguments.window);
}

void add_run(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("run", "Compile a model, simulate it and show where the time goes");
  add_model_options(command, arguments);
  command.add_option("--inputs", arguments.model.inputs, "Compute values from these tensors (npz or safetensors)")
      ->option_text("FILE");
  command.add_option("--save-outputs", arguments.save_outputs, "Write output_0.npy and so on")->option_text("DIR");
  command.add_flag("--pcc", arguments.pcc, "Set each op's values beside float32 on the CPU");
  command.add_option("--profile", arguments.profile, "Save the whole profile")->option_text("FILE");
  command.add_option("--save-ttir", arguments.save_ttir, "Save an imported model's graph, which runs without Python")
      ->option_text("FILE");
  add_target_options(command, arguments);
  add_report_options(command, arguments);
  add_view_option(command, arguments);
  command.callback([&] { run(arguments); });
}

void add_compare(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("compare", "Show simulated times beside those of a device profile");
  command.add_option("FILE", arguments.measured, "An ops_perf_results CSV, .csv.gz or folder, or a NoC trace (.json)")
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
  add_position_option(command, arguments.compare.decode_position);
  add_report_options(command, arguments);
  add_view_option(command, arguments);
  const size_t own_options = command.get_options().size();
  command.add_flag("--trace", arguments.trace, "Compile as for a trace");
  add_compile_options(command, arguments);
  add_shape_options(command, arguments.model);
  for (size_t index = own_options; index < command.get_options().size(); ++index)
    command.get_options()[index]->needs(model)->group("With MODEL");
  command.callback([&] { compare(arguments); });
}

void add_explain(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("explain", "Show each fusion and placement, and what would be faster");
  add_model_options(command, arguments);
  command.add_option("--inputs", arguments.model.inputs, "Give the advice its PCC on these (npz or safetensors)")
      ->option_text("FILE");
  command.add_flag("--pcc", arguments.pcc, "The same, on the model's own example inputs");
  command.add_option("--ttir", arguments.ttir, "What TT-Forge compiled a plan from (default: the file beside it)")
      ->option_text("FILE");
  add_report_options(command, arguments);
  command.callback([&] { explain(arguments); });
}

void add_diff(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("diff", "Show two saved profiles side by side");
  command.add_option("A", arguments.profiles[0], "From tensim run --profile")->required()->type_name("");
  command.add_option("B", arguments.profiles[1], "Another, of the same model")->required()->type_name("");
  add_report_options(command, arguments);
  command.remove_option(command.get_option("--jobs"));
  command.remove_option(command.get_option("--exact"));
  command.callback([&] { diff(arguments); });
}

void add_sweep(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("sweep", "Time a model over a grid of options, boards and sizes");
  add_sweep_options(command, arguments);
  command.add_option("--csv", arguments.csv, "Write the table for a spreadsheet")->option_text("FILE");
  command.add_option("--plot", arguments.plot, "Draw it")->option_text("FILE.svg");
  add_report_options(command, arguments);
  command.remove_option(command.get_option("--top"));
  command.callback([&] { sweep(arguments); });
}

// Its defaults are not the other commands', so it has arguments of its own.
void add_capacity(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("capacity", "Show which boards serve a language model, and how fast");
  add_capacity_options(command, arguments);
  command.add_option("--csv", arguments.csv, "Write the table for a spreadsheet")->option_text("FILE");
  command.add_option("--plot", arguments.plot, "Draw throughput against latency, over the number of users")
      ->option_text("FILE.svg");
  add_report_options(command, arguments);
  command.remove_option(command.get_option("--top"));
  command.callback([&] { capacity(arguments); });
}

void add_view(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("view", "Watch a saved profile run on the core grid");
  command.add_option("PROFILE", arguments.profiles[0], "From tensim run --profile")->required()->type_name("");
  command.add_option("OTHER", arguments.profiles[1], "Another, to set beside it")->type_name("");
  add_window_options(command, arguments.window);
  command.callback([&] { view(arguments); });
}

void add_export(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("export", "Write a saved profile for other tools");
  command.add_option("PROFILE", arguments.profiles[0], "From tensim run --profile")->required()->type_name("");
  command.add_option("--ops-csv", arguments.csv, "For tt-perf-report")->option_text("FILE");
  command.add_option("--perfetto", arguments.perfetto, "For ui.perfetto.dev")->option_text("FILE");
  command.add_option("--noc-timeline", arguments.noc_timeline, "One op's transfers, for ttnn-visualizer")
      ->option_text("FILE");
  command
      .add_option("--op", arguments.window.op,
                  "The op to write in detail: its number, or a pattern for its name or source")
      ->option_text("OP");
  command.callback([&] { export_profile(arguments); });
}

void add_codegen(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("codegen", "Write a compiled model as a TTNN program, for a real card");
  add_model_options(command, arguments);
  add_export_options(command, arguments);
  command.callback([&] { codegen(arguments); });
}

void add_kernel(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand("kernel", "Run a TT-Lang program, time its kernels and explain their hangs");
  command.add_option("SCRIPT", arguments.model.name, "A Python file")->required()->type_name("");
  command.add_option("ARGUMENTS", arguments.script_arguments, "The script's own, after --")->type_name("");
  command.add_option("--device", arguments.device, "A board's name or JSON file (default: n150)")->option_text("BOARD");
  command.add_flag("!--no-values", arguments.computes_values, "Only time it, and skip its assert statements");
  command.add_option("--profile", arguments.profile, "Save the whole profile")->option_text("FILE");
  add_report_options(command, arguments);
  add_view_option(command, arguments);
  command.callback([&] { kernel(arguments); });
}

void add_zoo(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("zoo", "List and run the model zoo; see `tensim zoo --help`");
  command.prefix_command()->set_help_flag();
  command.callback([&] { become_python("tensim_zoo", command.remaining()); });
}

// Otherwise a file that is opened later would take a closed stream's number, and get what is meant for the stream.
// Writing to standard output still fails, as a report must not be lost in silence.
void hold_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

// The status tells of the failure even if the message cannot be written.
int fail(std::string_view message, int status) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::fputs(fmt::format("tensim: {}\n", viz::printable(message, true)).c_str(), stderr);
  return status;
}

// Runs the command, or prints the help or the version as any report, so that a failed write is an error.
int obey(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    const int status = app.exit(request, text);
    print(text.str());
    return status;
  }
  return app.get_subcommands().empty() ? fail("a command is needed\n\n" + app.help(), 2) : 0;
}

}  // namespace
}  // namespace tensim

int main(int argc, char** argv) {
  tensim::hold_closed_streams();
  tensim::Arguments arguments{.command_line = argv};
  tensim::Arguments for_capacity = arguments;
  CLI::App app("Predicts how long a model takes on a Tenstorrent chip, and shows why.", "tensim");
  app.set_version_flag("--version",
                       fmt::format("tensim {}, which models ttnn {}", TENSIM_VERSION, tensim::kernels::kModelledTtnn));
  app.require_subcommand(0, 1);
  tensim::add_devices(app, arguments);
  tensim::add_run(app, arguments);
  tensim::add_compare(app, arguments);
  tensim::add_explain(app, arguments);
  tensim::add_diff(app, arguments);
  tensim::add_sweep(app, arguments);
  tensim::add_capacity(app, for_capacity);
  tensim::add_view(app, arguments);
  tensim::add_export(app, arguments);
  tensim::add_codegen(app, arguments);
  tensim::add_kernel(app, arguments);
  tensim::add_zoo(app);
  tensim::add_completion(app);
  tensim::add_examples(app);
  try {
    return tensim::obey(app, argc, argv);
  } catch (const CLI::ParseError& error) {
    return tensim::fail(fmt::format("{}\nSee `tensim --help` or `tensim COMMAND --help`.", error.what()), 2);
  } catch (const std::exception& error) {
    return tensim::fail(error.what(), 1);
  }
}
