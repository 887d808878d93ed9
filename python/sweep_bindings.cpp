// What tensim.sweep needs of analysis/sweep.h. A result is a tuple, so that any executor can send it back.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/files.h"
#include "bindings.h"
#include "runtime/model/model.h"
#include "runtime/plan/plan_board.h"
#include "settings.h"
#include "viz/reports/sweep_report.h"
#include "viz/text.h"

namespace nb = nanobind;

namespace tensim {
namespace {

using Texts = std::vector<std::string>;
// The error, total_ns, kernel_ns, the batch, the DRAM peak, approximate_ns, the mesh and the total's errors.
using Fields = std::tuple<std::optional<std::string>, double, double, int64_t, int64_t, double, std::pair<int, int>,
                          std::map<std::string, double>>;

analysis::SweepResult result_of(const Fields& fields) {
  const auto& [error, total_ns, kernel_ns, batch, dram_peak, approximate_ns, mesh, errors] = fields;
  return {error.value_or(""), {total_ns, errors},       kernel_ns, batch, Bytes(dram_peak),
          approximate_ns,     {mesh.first, mesh.second}};
}

// Of a point that fails, only the error.
nb::tuple fields_of(const analysis::SweepResult& result) {
  if (!result.error.empty()) return nb::make_tuple(viz::printable(result.error, true));
  return nb::make_tuple(nb::none(), result.total.ns, result.kernel_ns, result.batch, result.dram_peak.count,
                        result.approximate_ns, std::pair(result.mesh.rows, result.mesh.columns), result.total.errors);
}

nb::tuple time_point(const std::string& name, const Texts& graphs, nb::handle options) {
  return fields_of(analysis::sweep_result([&] { return profile_of(name, graphs, options); }));
}

nb::tuple time_plan(const std::string& path, nb::handle options, bool names_board) {
  const runtime::Model model({path});
  return fields_of(analysis::sweep_result([&] {
    LiveSettings live(options);
    const auto settings = live.current();
    runtime::Simulations simulations(
        names_board ? settings->board : runtime::board_of(*model.vendor_plan(), live.changes()),
        settings->options.parallelism, settings->options.exact);
    return run(model.compile(simulations, settings->options), simulations, settings->options);
  }));
}

std::vector<analysis::SweepPoint> points_of(const std::vector<std::pair<std::string, Texts>>& grid) {
  std::vector<analysis::SweepAxis> axes;
  axes.reserve(grid.size());
  for (const auto& [name, values] : grid) axes.push_back({name, values});
  return analysis::sweep_points(axes);
}

void construct(analysis::Sweep* sweep, const std::string& model, const Texts& axes,
               const std::vector<std::pair<Texts, Fields>>& given) {
  std::vector<analysis::SweepRow> rows;
  rows.reserve(given.size());
  for (const auto& [values, fields] : given) rows.push_back({result_of(fields), values});
  new (sweep) analysis::Sweep(analysis::make_sweep(model, axes, std::move(rows)));
}

}  // namespace

void define_sweep(nb::module_& module) {
  using analysis::Sweep;
  using Path = std::filesystem::path;
  module.def("sweep_points", &points_of);
  module.def("time_sweep_point", &time_point);
  module.def("holds_vendor_plan", &compiler::holds_vendor_plan);
  module.def("time_vendor_plan", &time_plan);
  module.def("samples_per_s", [](const Fields& fields) { return result_of(fields).samples_per_s(); });
  module.def("total_range_ns", [](const Fields& fields) {
    const auto [low_ns, high_ns] = result_of(fields).total.range();
    return std::pair(low_ns, high_ns);
  });
  nb::class_<Sweep>(module, "Sweep")
      .def("__init__", &construct)
      .def("best", &Sweep::best)
      .def("report", [](const Sweep& sweep) { return viz::sweep_report(sweep, viz::terminal_width()); })
      .def("save_csv", [](const Sweep& sweep, const Path& path) { OutputFile(path).write(viz::sweep_csv(sweep)); })
      .def("save_plot", [](const Sweep& sweep, const Path& path) {
        viz::check_plot_name(path.string());
        OutputFile(path).write(viz::sweep_svg(sweep));
      });
}

}  // namespace tensim
