#include "arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "runtime/model/overrides_file.h"
#include "sim/board/mesh.h"

namespace tensim {
namespace {

using kernels::DataType;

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

sim::BoardChange parse_change(const std::string& text) {
  const size_t sign = text.find('=');
  sim::BoardChange change{text.substr(0, sign)};
  if (sign == std::string::npos || !CLI::detail::lexical_cast(text.substr(sign + 1), change.value)) {
    throw CLI::ValidationError("--set", text + " should be a key and a number, such as clock_mhz=1200");
  }
  return change;
}

void add_board_changes(CLI::App& command, Arguments& arguments) {
  add_grid_option(command, arguments);
  const auto change = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) arguments.board_changes.push_back(parse_change(text));
  };
  command
      .add_option_function<std::vector<std::string>>("--set", change, "Change a number of the board; may be repeated")
      ->allow_extra_args(false)
      ->option_text("KEY=N");
}

void add_point_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--device", arguments.device, "A board's name or JSON file (default: n150)")->option_text("BOARD");
  add_board_changes(command, arguments);
  command.add_flag("--trace", arguments.trace, "Replay the ops from a trace, without the host");
  add_compile_options(command, arguments);
  add_shape_options(command, arguments.model);
  add_position_option(command, arguments.model.decode_position);
}

void add_model(CLI::App& command, Arguments& arguments) {
  command.add_option("MODEL", arguments.model.name, "TTIR, TTNN IR, StableHLO, .pt2, .onnx, hf:ORG/NAME or zoo:NAME")
      ->required()
      ->type_name("");
}

// With "--set KEY=1,2" and "--dim NAME=1,2", the axis is named for the key.
void add_axis(Arguments& arguments, const std::string& name, const std::string& text) {
  const bool is_keyed = name == "set" || name == "dim";
  const size_t start = is_keyed ? text.find('=') + 1 : 0;
  arguments.axes.push_back(
      {is_keyed ? name + " " + text.substr(0, start - 1) : name, CLI::detail::split(text.substr(start), ',')});
}

}  // namespace

void add_grid_option(CLI::App& command, Arguments& arguments) {
  command
      .add_option_function<std::string>(
          "--grid",
          [&](const std::string& text) {
            arguments.grid = runtime::parse_grid(text);
            if (!arguments.grid) throw CLI::ValidationError("--grid", text + " should be columns x rows, such as 8x7");
          },
          "The compute grid, such as 8x7")
      ->option_text("XxY");
}

void add_compile_options(CLI::App& command, Arguments& arguments) {
  compiler::CompileOptions& options = arguments.compile;
  command.add_option("-O", options.level, "1 fuses more; 2 also picks L1, shards and configs (default: 0)")
      ->check(CLI::Range(0, 2))
      ->option_text("LEVEL");
  const auto set_mesh = [&](const std::string& text) {
    options.mesh = sim::parse_mesh(text);
    arguments.auto_mesh = text == "auto";
    if (!options.mesh && !arguments.auto_mesh)
      throw CLI::ValidationError(
          "--mesh",
          fmt::format("{} should be auto, or rows x columns, such as 1x8, of at most {} chips", text, sim::kMostChips));
  };
  command
      .add_option_function<std::string>("--mesh", set_mesh,
                                        "Rows split the batch, columns the weights; auto is the fastest")
      ->option_text("RxC|auto");
  add_choice(command, "--topology", options.rings,
             std::vector<std::pair<std::string, bool>>{{"ring", true}, {"line", false}},
             "Default: ring, where the mesh closes one");
  std::vector<std::pair<std::string, std::optional<DataType>>> formats = {
      {"none", std::nullopt}, {"bfp8", DataType::Bfp8}, {"bfp4", DataType::Bfp4}};
  add_choice(command, "--weight-dtype", options.weight_dtype, formats, "The weights' format (default: the graph's)");
  formats.emplace(formats.begin() + 1, "bf16", DataType::BFloat16);
  add_choice(command, "--dtype", options.dtype, formats, "The format of weights and activations alike");
  formats.erase(formats.begin());
  add_choice(command, "--kv-dtype", options.kv_dtype, formats, "The KV cache's format (default: the graph's)");
  const auto is_skew = [](const std::string& text) {
    double skew = 0;
    return CLI::detail::lexical_cast(text, skew) && skew >= 1 && std::isfinite(skew)
               ? ""
               : text + " should be a number of at least 1";
  };
  command
      .add_option("--expert-skew", options.expert_skew, "The busiest expert's tokens over its even share (default: 1)")
      ->check(is_skew)
      ->option_text("X");
  const auto set_fidelity = [&](const std::string& word) { compiler::set_fidelity(options, word); };
  const std::vector<std::string> fidelities = compiler::fidelity_choices();
  command
      .add_option_function<std::string>("--math-fidelity", set_fidelity,
                                        "Default: HiFi3 on Wormhole, HiFi4 on Blackhole")
      ->transform(CLI::IsMember(fidelities, CLI::ignore_case))
      ->option_text(CLI::detail::join(fidelities, "|"));
  add_choice(command, "--fp32-dest-acc", options.fp32_dest_acc,
             std::vector<std::pair<std::string, bool>>{{"on", true}, {"off", false}},
             "Accumulate in 32 bits (default: on)");
  command.add_flag_callback(
      "--no-const-eval", [&] { options.const_eval = false; }, "Time the ops on parameters and constants too");
  command.add_option("--no-fusion", options.disabled_fusions, "Switch fusions off by name, or all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("NAME,...");
  command.add_option("--overrides", arguments.overrides, "Pin ops' memory, sharding, config or format")
      ->option_text("FILE");
}

void add_position_option(CLI::App& command, std::optional<int64_t>& position) {
  command.add_option("--decode-position", position, "Decode attention's position (default: cache full)")
      ->check(CLI::Range(0, 1 << 30))
      ->option_text("N");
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

void add_target_options(CLI::App& command, Arguments& arguments) {
  add_choice(command, "--target", arguments.on_silicon,
             std::vector<std::pair<std::string, bool>>{{"simulator", false}, {"silicon", true}},
             "Silicon runs it on a card, through ttnn");
  command.add_flag("--compare", arguments.profiled, "On silicon, set the card's times beside the simulated ones");
  command.add_option("--export-path", arguments.export_path, "On silicon, keep the program and the card's profile")
      ->option_text("DIR");
}

void add_export_options(CLI::App& command, Arguments& arguments) {
  using enum compiler::Language;
  add_choice(command, "--backend", arguments.language,
             std::vector<std::pair<std::string, compiler::Language>>{{"codegen_py", Python}, {"codegen_cpp", Cpp}},
             "Default: codegen_py");
  command.add_option("--export-path", arguments.export_path, "The folder to write")->required()->option_text("DIR");
  command.add_flag("--export-tensors", arguments.export_tensors,
                   "Also write the weights and inputs (default: it uses ones)");
  command.add_option("--inputs", arguments.model.inputs, "Export these tensors (npz or safetensors)")
      ->option_text("FILE");
}

void add_report_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--top", arguments.top, "How many ops to list (default: 10)")
      ->check(CLI::Range(0, 1'000'000))
      ->option_text("N");
  command.add_option("--json", arguments.json, "Write the result for scripts; - is standard output")
      ->option_text("FILE");
  command.add_option("-j,--jobs", arguments.jobs, "Processes (default: one for each processor)")
      ->check(CLI::Range(1, 256))
      ->option_text("N");
  command.add_flag("--exact", arguments.exact, "Simulate every turn of long loops, with no skipping ahead");
}

void add_window_options(CLI::App& command, viz::ViewOptions& options) {
  const auto listed = []<typename Value>(const auto& words, Value /*kind*/) {
    std::vector<std::pair<std::string, Value>> choices;
    choices.reserve(words.size());
    for (const char* word : words) choices.emplace_back(word, static_cast<Value>(choices.size()));
    return choices;
  };
  const size_t others = command.get_options().size();
  command.add_option("--screenshot", options.screenshot, "Draw one frame and exit")->option_text("FILE.png");
  add_choice(command, "--panel", options.panel, listed(viz::kPanelWords, viz::Panel()), "The panel to start in");
  add_choice(command, "--colour", options.colouring, listed(viz::kColouringWords, viz::Colouring()),
             "What the cores' colours show");
  command.add_option("--op", options.op, "Its number, or a pattern for its name or source (default: the costliest)")
      ->option_text("OP");
  command
      .add_option_function<std::pair<int, int>>(
          "--core", [&](const std::pair<int, int>& at) { options.core = {at.first, at.second}; },
          "Default: the last to finish")
      ->delimiter(',')
      ->option_text("X,Y");
  command.add_option("--chip", options.chip, "Of the model's mesh, counted row by row (default: 0)")
      ->check(CLI::Range(0, sim::kMostChips))
      ->option_text("N");
  command.add_option("--at", options.moment, "A moment, from 0 at the op's start to 1 (default: the whole op)")
      ->check(CLI::Range(0.0, 1.0))
      ->option_text("SHARE");
  const auto set_size = [&](const std::string& text) {
    const std::optional<GridSize> size = runtime::parse_grid(text);
    if (!size || size->x < 800 || size->y < 600 || std::max(size->x, size->y) > 8192)
      throw CLI::ValidationError("--size", text + " should be from 800x600 to 8192x8192");
    options.size = size;
  };
  command.add_option_function<std::string>("--size", set_size, "In pixels (default: 1600x1000, times the scale)")
      ->option_text("WxH");
  command.add_option("--scale", options.scale, "The size of text (default: the display's)")
      ->check(CLI::Range(0.5, 4.0))
      ->option_text("FACTOR");
  CLI::Option* const view = command.get_option_no_throw("--view");
  for (size_t index = others; view != nullptr && index < command.get_options().size(); ++index)
    command.get_options()[index]->needs(view)->group("With --view");
}

void add_model_options(CLI::App& command, Arguments& arguments) {
  add_model(command, arguments);
  add_point_options(command, arguments);
}

void add_capacity_options(CLI::App& command, Arguments& arguments) {
  analysis::CapacityRequest& serving = arguments.serving;
  arguments.compile = serving.options.compile;
  arguments.trace = serving.options.traced;
  arguments.auto_mesh = serving.options.auto_mesh;
  command.add_option("MODEL", arguments.model.name, "hf:ORG/NAME, or hf:FOLDER with its config.json")
      ->required()
      ->type_name("");
  const auto add_count = [&](const char* name, int64_t& count, int64_t most, const char* help) {
    command.add_option(name, count, fmt::format("{} (default: {})", help, count))
        ->check(CLI::Range(int64_t{1}, most))
        ->option_text("N");
  };
  add_count("--users", serving.users, analysis::kMostUsers, "How many are served at once");
  add_count("--prompt", serving.prompt, analysis::kMostContext, "Tokens in each user's prompt");
  add_count("--output", serving.output, analysis::kMostContext, "Tokens in each answer");
  command.add_option("--device", arguments.boards, "Boards' names or JSON files (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("BOARD,...");
  add_board_changes(command, arguments);
  command.add_flag("--trace,!--no-trace", arguments.trace, "Replay the ops from a trace (default: on)");
  add_compile_options(command, arguments);
  for (const auto& [name, help] :
       {std::pair("-O", "As for run (default: 2)"), std::pair("--mesh", "As for run (default: auto)"),
        std::pair("--weight-dtype", "The weights' format (default: bfp8)"),
        std::pair("--kv-dtype", "The KV cache's format (default: bfp8)"),
        std::pair("--math-fidelity", "Default: HiFi2")})
    command.get_option(name)->description(help);
}

void add_sweep_options(CLI::App& command, Arguments& arguments) {
  add_model(command, arguments);
  for (const std::string name :
       {"device", "mesh", "topology", "grid", "set", "level", "weight-dtype", "dtype", "kv-dtype", "math-fidelity",
        "fp32-dest-acc", "expert-skew", "no-fusion", "overrides", "batch", "seq", "dim"}) {
    const auto add = [&arguments, name](const std::string& text) { add_axis(arguments, name, text); };
    command
        .add_option_function<std::string>(name == "level" ? "-O" : "--" + name, add,
                                          "As for run, with commas between the values to try")
        ->trigger_on_parse()
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
        ->option_text(name == "set" || name == "dim" ? "KEY=N,..." : "A,B,...");
  }
  command.add_flag("--trace{on}")
      ->description("Trace every point; --trace=off,on tries both")
      ->each([&](const std::string& text) { add_axis(arguments, "trace", text); });
  command.add_flag("--decode", arguments.model.decode, "As for run");
  add_position_option(command, arguments.model.decode_position);
  command.add_flag_callback("--no-const-eval", [&] { arguments.compile.const_eval = false; }, "As for run");
}

Arguments at_point(const Arguments& arguments, const std::vector<std::string>& values) {
  Arguments point = arguments;
  CLI::App command;
  add_point_options(command, point);
  std::vector<std::string> words;
  for (size_t axis = values.size(); axis-- > 0;) {
    const std::string& name = arguments.axes[axis].name;
    const size_t space = name.find(' ');
    if (values[axis] == "none" && (name == "no-fusion" || name == "overrides" || name == "math-fidelity")) continue;
    const std::string key = space == std::string::npos ? "" : name.substr(space + 1) + "=";
    words.push_back(name == "level" ? "-O" + values[axis]
                                    : fmt::format("--{}={}{}", name.substr(0, space), key, values[axis]));
  }
  command.parse(words);
  return point;
}

}  // namespace tensim
