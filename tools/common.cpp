#include "common.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

#include "base/error.h"
#include "runtime/model/overrides_file.h"
#include "runtime/plan/plan_board.h"
#include "viz/progress_line.h"
#include "viz/reports/compare_report.h"
#include "viz/reports/json_report.h"
#include "viz/text.h"
#include "window.h"

namespace tensim {
namespace {

bool output_is_taken = false;

bool is_standard_output(const std::optional<std::string>& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

std::optional<OutputFile> open_output(const std::optional<std::string>& path,
                                      std::initializer_list<std::optional<std::string>> others) {
  if (!path) return std::nullopt;
  if (is_standard_output(path)) {
    if (std::ranges::any_of(others, is_standard_output))
      throw Error("only one of a command's files can be standard output");
    output_is_taken = true;
    return OutputFile::standard_output();
  }
  for (const std::optional<std::string>& other : others) {
    std::error_code unknown;
    if (other == path || (other && std::filesystem::equivalent(*path, *other, unknown)))
      throw Error("cannot write {}: this command already uses that file", *path);
  }
  return OutputFile(*path);
}

void print(const std::string& report) {
  if (output_is_taken) {
    std::fputs(report.c_str(), stderr);
    return;
  }
  if (std::fputs(report.c_str(), stdout) == EOF || std::fflush(stdout) != 0)
    throw Error("cannot write the report: {}", std::strerror(errno));
}

sim::Board load_board(const Arguments& arguments) {
  const sim::Board board = sim::load_board(arguments.device.value_or("n150"), arguments.board_changes);
  return arguments.grid ? board.with_grid(*arguments.grid) : board;
}

sim::Board load_board(const Arguments& arguments, const runtime::Model& model) {
  if (arguments.device || model.vendor_plan() == nullptr) return load_board(arguments);
  const sim::Board board = runtime::board_of(*model.vendor_plan(), arguments.board_changes);
  return arguments.grid ? board.with_grid(*arguments.grid) : board;
}

runtime::RunOptions run_options(const Arguments& arguments) {
  runtime::RunOptions options{arguments.compile, arguments.trace, {arguments.jobs, viz::ProgressLine()}};
  options.auto_mesh = arguments.auto_mesh;
  options.exact = arguments.exact;
  if (arguments.overrides) options.compile.overrides = runtime::load_overrides(*arguments.overrides);
  return options;
}

void prepare_view(const Arguments& arguments) {
  const std::optional<std::string>& screenshot = arguments.window.screenshot;
  if (screenshot && !boost::iends_with(*screenshot, ".png"))
    throw Error("the screenshot is a PNG file, so name it *.png, not {}", *screenshot);
  open_output(screenshot, {arguments.profiles[0], arguments.profiles[1], arguments.profile, arguments.json});
  prepare_window(arguments.command_line);
}

void report(analysis::Comparison comparison, const std::optional<OutputFile>& json, const Arguments& arguments) {
  if (json) json->write(viz::json_report(comparison));
  print(viz::compare_report(comparison, arguments.top, viz::terminal_width()));
  if (!arguments.view) return;
  viz::NamedProfile simulated{comparison.file, std::exchange(comparison.profile, {})};
  show_window({{std::move(simulated)}, std::move(comparison), arguments.window});
}

}  // namespace tensim
