// What the tensim program's command line can say, and the options that several commands share.
#pragma once

#include "analysis/capacity/capacity.h"
#include "analysis/compare/compare.h"
#include "analysis/sweep.h"
#include "sim/board/board_changes.h"
#include "viz/view_options.h"

namespace CLI {
class App;
}

namespace tensim {

struct Arguments {
  runtime::ModelRequest model;
  std::string measured;
  std::optional<std::string> device;
  std::optional<GridSize> grid;
  std::vector<sim::BoardChange> board_changes;
  bool trace = false;
  compiler::CompileOptions compile;
  bool auto_mesh = false;
  analysis::CapacityRequest serving;  // Its users and tokens.
  std::vector<std::string> boards = {"all"};
  analysis::CompareOptions compare;
  int jobs = 0;
  bool exact = false;
  int top = 10;
  std::optional<std::string> json;
  std::optional<std::string> profile;
  std::optional<std::string> save_outputs;
  std::optional<std::string> save_ttir;
  std::optional<std::string> ttir;  // That a vendor's plan was compiled from.
  bool pcc = false;
  std::optional<std::string> overrides;
  std::array<std::string, 2> profiles;  // To diff, view or export.
  bool view = false;
  viz::ViewOptions window;
  std::optional<std::string> perfetto;
  std::optional<std::string> noc_timeline;
  char** command_line = nullptr;
  std::vector<analysis::SweepAxis> axes;
  std::optional<std::string> csv;
  std::optional<std::string> plot;
  bool on_silicon = false;
  bool profiled = false;  // On silicon.
  compiler::Language language = compiler::Language::Python;
  std::optional<std::string> export_path;
  bool export_tensors = false;
  bool computes_values = true;  // Of a kernel's script.
  std::vector<std::string> script_arguments;
};

void add_grid_option(CLI::App& command, Arguments& arguments);
void add_compile_options(CLI::App& command, Arguments& arguments);
void add_position_option(CLI::App& command, std::optional<int64_t>& position);
void add_shape_options(CLI::App& command, runtime::ModelRequest& model);
void add_target_options(CLI::App& command, Arguments& arguments);
void add_export_options(CLI::App& command, Arguments& arguments);
void add_report_options(CLI::App& command, Arguments& arguments);
void add_window_options(CLI::App& command, viz::ViewOptions& options);
// The model, its board and all of the above but the report's.
void add_model_options(CLI::App& command, Arguments& arguments);

// The same for a model that is served, and with other defaults, which it sets in `arguments`.
void add_capacity_options(CLI::App& command, Arguments& arguments);

// The same, but that most take a list. Each list is an axis.
void add_sweep_options(CLI::App& command, Arguments& arguments);
// The arguments at one point of the axes. Throws CLI11's errors.
Arguments at_point(const Arguments& arguments, const std::vector<std::string>& values);

}  // namespace tensim
