#include "help.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "common.h"

namespace tensim {
namespace {

// The words that may follow an option, if they can be listed.
std::string values_of(const CLI::Option& option) {
  std::string text = option.get_option_text();
  if (option.check_lname("device"))
    return fmt::format("{}{}", text == "BOARD,..." ? "all " : "", fmt::join(sim::board_names(), " "));
  if (option.check_lname("mesh")) return "auto";
  if (option.check_sname("O")) return "0 1 2";
  if (text.find('|') == std::string::npos) return "";
  std::ranges::replace(text, '|', ' ');
  return text;
}

std::string completion_script(const CLI::App& app, bool for_zsh) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += command->get_name() + ' ';
    std::string names;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional()) continue;
      names += option->get_name() + ' ';
      if (option->get_expected_min() == 0) continue;
      cases +=
          fmt::format("    '{} {} '*) words='{}' ;;\n", command->get_name(), option->get_name(), values_of(*option));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command->get_name(), names);
  }
  return fmt::format(R"({0}_tensim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
    'devices devices '*) words='{3}' ;;
    'completion '*) words='bash zsh' ;;
    'zoo zoo '*) words='list run history --help' ;;
{2}  esac
  if ((COMP_CWORD == 1)); then words='{1}--help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _tensim tensim
)",
                     for_zsh ? "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" : "", commands,
                     cases, fmt::join(sim::board_names(), " "));
}

struct Examples {
  const char* command;
  std::vector<const char*> lines;
};

}  // namespace

void add_completion(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("completion", "Print a script that completes tensim's words in a shell");
  const CLI::Option* shell = command.add_option("SHELL", "Where it will run")
                                 ->required()
                                 ->check(CLI::IsMember({"bash", "zsh"}))
                                 ->type_name("");
  command.callback([&app, shell] { print(completion_script(app, shell->as<std::string>() == "zsh")); });
}

void add_examples(CLI::App& app) {
  const std::vector<Examples> all = {
      {"", {"run zoo:resnet-50 --batch 8 --device p150 -O2 --trace", "explain model.onnx -O2", "run --help"}},
      {"devices", {"devices", "devices p150"}},
      {"run",
       {"run model.mlir --device p150 -O2 --trace --view", "run hf:Qwen/Qwen2.5-0.5B --seq 512 --save-ttir qwen.mlir",
        "run model.onnx --dim batch=8 --inputs inputs.npz --pcc"}},
      {"compare", {"compare ops_perf_results.csv", "compare ops_perf_results.csv model.mlir -O2"}},
      {"explain", {"explain model.mlir -O2 --trace"}},
      {"diff", {"diff before.json after.json"}},
      {"sweep", {"sweep zoo:bert-base --batch 1,8,32 -O1,2 --trace --csv bert.csv"}},
      {"capacity",
       {"capacity hf:Qwen/Qwen3-8B --users 32 --prompt 2048 --output 256",
        "capacity hf:Qwen/Qwen3-8B --device p150,quietbox2 --kv-dtype bfp4 --plot qwen.svg"}},
      {"view", {"view profile.json", "view before.json after.json --panel compare"}},
      {"export", {"export profile.json --perfetto trace.pftrace --ops-csv ops.csv"}},
      {"codegen", {"codegen model.pt2 -O2 --export-path out --export-tensors"}},
      {"kernel", {"kernel add.py --device p150 --profile add.json"}},
      {"completion", {"completion bash > ~/.local/share/bash-completion/completions/tensim"}},
  };
  for (const auto& [name, lines] : all)
    (*name == '\0' ? &app : app.get_subcommand(name))
        ->footer(fmt::format("Examples:\n  tensim {}", fmt::join(lines, "\n  tensim ")));
}

}  // namespace tensim
