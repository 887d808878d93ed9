// tensim kernel. tensim/ttlang/__main__.py is the other side of this.
#include "analysis/kernel_advice.h"
#include "base/error.h"
#include "base/python.h"
#include "commands.h"
#include "common.h"
#include "runtime/profile/profile_file.h"
#include "viz/reports/json_report.h"
#include "viz/reports/kernel_report.h"
#include "viz/text.h"
#include "window.h"

namespace tensim {

void kernel(const Arguments& arguments) {
  if (arguments.view) prepare_view(arguments);
  const std::string& script = arguments.model.name;
  const auto json = open_output(arguments.json, {script, arguments.device, arguments.profile});
  const auto saved = open_output(arguments.profile, {script, arguments.device});
  load_board(arguments);
  const MemoryFile answer;
  std::vector<std::string> words = {answer.path(), arguments.device.value_or("n150"),
                                    arguments.exact ? "true" : "false", arguments.computes_values ? "values" : "timing",
                                    script};
  words.insert(words.end(), arguments.script_arguments.begin(), arguments.script_arguments.end());
  if (!run_python("tensim.ttlang", words, answer.path())) throw Error("{} failed, for the reason above", script);

  const runtime::Profile profile = runtime::load_profile(answer.path());
  const std::vector<analysis::Advice> advice =
      analysis::kernel_advice(profile, run_options(arguments).parallelism, arguments.exact);
  if (json) json->write(viz::json_report(profile));
  if (saved) saved->write(runtime::serialize(profile));
  print(viz::kernel_report(profile, advice, arguments.top, viz::terminal_width()));
  if (arguments.view) show_window({{{profile.model, profile}}, {}, arguments.window});
}

}  // namespace tensim
