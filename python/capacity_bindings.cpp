// What tensim.capacity needs of analysis/capacity/.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "viz/progress_line.h"
#include "viz/reports/capacity_report.h"
#include "viz/reports/sweep_report.h"
#include "viz/text.h"

namespace nb = nanobind;

namespace tensim {
namespace {

nb::dict serving_defaults() {
  const runtime::RunOptions options = analysis::serving_options();
  nb::dict named;
  named["optimization_level"] = options.compile.level;
  named["enable_trace"] = options.traced;
  named["experimental_weight_dtype"] = to_string(*options.compile.weight_dtype);
  named["kv_dtype"] = to_string(*options.compile.kv_dtype);
  named["math_fidelity"] = boost::describe::enum_to_string(*options.compile.fidelity, "");
  named["mesh"] = options.auto_mesh ? "auto" : "";
  return named;
}

analysis::Capacity capacity_of(const std::string& model, int64_t users, int64_t prompt, int64_t output,
                               const std::vector<std::string>& devices, nb::handle options, bool with_curves) {
  std::vector<sim::Board> boards;
  for (const std::string& name : analysis::expand_boards(devices))
    boards.push_back(sim::load_board(name, changes_of(options)));
  const analysis::CapacityRequest request{model, users, prompt, output, options_of(options), with_curves};
  const nb::gil_scoped_release others_run;
  return analysis::capacity(request, boards, viz::ProgressLine("Timed", "boards"));
}

}  // namespace

void define_capacity(nb::module_& module) {
  using analysis::Capacity;
  module.def("serving_defaults", &serving_defaults);
  module.def("check_plot_name", &viz::check_plot_name);
  module.def("capacity", &capacity_of);
  nb::class_<Capacity>(module, "Capacity")
      .def("report", [](const Capacity& capacity) { return viz::capacity_report(capacity, viz::terminal_width()); })
      .def("json", &viz::capacity_json)
      .def("csv", &viz::capacity_csv)
      .def("svg", &viz::capacity_svg);
}

}  // namespace tensim
