// tensim._native: the compiler, the values and the simulator, for the Python package. _native.pyi has its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupts.h"
#include "bindings.h"
#include "compiler/import/stablehlo/host_program.h"
#include "runtime/model/fastest_mesh.h"
#include "runtime/model/graph_runner.h"
#include "runtime/model/overrides_file.h"
#include "runtime/profile/profile_file.h"
#include "runtime/simulate/launches.h"
#include "runtime/simulate/run.h"
#include "runtime/values/tensor_files.h"
#include "settings.h"
#include "sim/board/mesh.h"
#include "viz/exports/exports.h"
#include "viz/reports/diff_report.h"
#include "viz/reports/json_report.h"
#include "viz/reports/run_report.h"
#include "viz/reports/values_report.h"
#include "viz/text.h"

namespace nb = nanobind;

namespace tensim {

using kernels::HostArray;

std::vector<sim::BoardChange> changes_of(nb::handle options) {
  std::vector<sim::BoardChange> changes;
  for (const auto& [key, value] : nb::cast<std::vector<std::tuple<std::string, double>>>(options.attr("board_changes")))
    changes.push_back({key, value});
  return changes;
}

sim::Board board_of(nb::handle options) {
  return sim::load_board(nb::cast<std::string>(options.attr("device")), changes_of(options));
}

runtime::RunOptions options_of(nb::handle options) {
  const auto [text, origin] = nb::cast<std::tuple<std::string, std::string>>(options.attr("overrides"));
  runtime::Target target{.is_silicon = nb::cast<std::string>(options.attr("target")) == "silicon"};
  if (const auto backend = nb::cast<std::string>(options.attr("backend")); backend.starts_with("codegen")) {
    target.exported = {nb::cast<std::filesystem::path>(options.attr("export_path")),
                       backend == "codegen_py" ? compiler::Language::Python : compiler::Language::Cpp,
                       nb::cast<bool>(options.attr("export_tensors"))};
  }
  return {{.const_eval = nb::cast<bool>(options.attr("enable_const_eval")),
           .weight_dtype = named<kernels::DataType>(options.attr("weight_dtype")),
           .fidelity = named<kernels::MathFidelity>(options.attr("fidelity")),
           .fp32_dest_acc = nb::cast<bool>(options.attr("fp32_dest_acc_en")),
           .level = nb::cast<int>(options.attr("optimization_level")),
           .dtype = named<kernels::DataType>(options.attr("all_dtype")),
           .disabled_fusions = nb::cast<std::vector<std::string>>(options.attr("fusions_off")),
           .overrides = runtime::parse_overrides(text, origin),
           .mesh = sim::parse_mesh(nb::cast<std::string>(options.attr("mesh"))),
           .rings = nb::cast<std::string>(options.attr("topology")) == "ring",
           .ttnn_fidelity = nb::cast<bool>(options.attr("has_ttnn_fidelities")),
           .kv_dtype = named<kernels::DataType>(options.attr("kv_dtype")),
           .expert_skew = nb::cast<double>(options.attr("expert_skew"))},
          nb::cast<bool>(options.attr("enable_trace")),
          {},
          true,
          target,
          nb::cast<std::string>(options.attr("mesh")) == "auto",
          nb::cast<bool>(options.attr("exact"))};
}

namespace {

class CompiledGraph {
 public:
  CompiledGraph(const std::string& name, const std::string& text, nb::handle options)
      : options_(options_of(options)),
        simulations_(board_of(options), options_.parallelism, options_.exact),
        runner_(executable_, simulations_.board(), options_) {
    const nb::gil_scoped_release others_run;
    executable_ = compile_graph({name, text, true}, simulations_, options_);
  }

  CompiledGraph(compiler::Executable executable, const sim::Board& board, runtime::RunOptions options)
      : options_(std::move(options)),
        simulations_(board, options_.parallelism, options_.exact),
        executable_(std::move(executable)),
        runner_(executable_, simulations_.board(), options_) {}

  std::vector<Returned> run(const std::vector<Given>& arguments, bool exact) {
    std::vector<HostArray> arrays = borrowed(arguments);
    {
      const nb::gil_scoped_release others_run;
      const std::scoped_lock lock(mutex_);
      arrays = runner_.run(arrays, 0, exact);
    }
    return to_numpy(arrays);
  }

  [[nodiscard]] std::vector<std::vector<int64_t>> argument_shapes() const {
    std::vector<std::vector<int64_t>> shapes;
    shapes.reserve(executable_.declared_arguments.size());
    for (const compiler::Declared& each : executable_.declared_arguments)
      shapes.emplace_back(each.shape.begin(), each.shape.end());
    return shapes;
  }

  void export_once(const std::vector<Given>& arguments, size_t place) {
    runner_.export_once(borrowed(arguments), place);
  }

  [[nodiscard]] runtime::PccReport check(const std::vector<Given>& arguments) const {
    const std::vector<HostArray> arrays = borrowed(arguments);
    const nb::gil_scoped_release others_run;
    return runtime::measure_pcc(executable_, arrays);
  }

  // Each host op is what, its source and its location. `weights` is empty, or has a number for each program: where one
  // program runs with several, each is a block of its own, whose weights take their own room.
  static runtime::Profile simulate(const std::string& name, const std::vector<CompiledGraph*>& programs,
                                   const std::vector<std::tuple<std::string, std::string, std::string>>& host_ops,
                                   std::optional<double> pcc, const std::vector<int64_t>& weights) {
    std::vector<const compiler::Executable*> graphs;
    graphs.reserve(programs.size());
    std::map<std::pair<const CompiledGraph*, int64_t>, compiler::Executable> blocks;
    for (const CompiledGraph* program : programs) {
      program->check_runs_beside(*programs[0], name);
      graphs.push_back(
          weights.empty()
              ? &program->executable_
              : &blocks.try_emplace({program, weights.at(graphs.size())}, program->executable_).first->second);
    }
    compiler::Executable all = runtime::in_sequence(graphs);
    all.name = name;
    for (const auto& [what, source, location] : host_ops) all.host_ops.push_back({what, {source, location}});
    const nb::gil_scoped_release others_run;
    const std::scoped_lock lock(programs[0]->mutex_);
    runtime::Profile profile = runtime::run(all, programs[0]->simulations_, programs[0]->options_);
    profile.pcc = pcc;
    return profile;
  }

 private:
  void check_runs_beside(const CompiledGraph& first, const std::string& name) const {
    const sim::Board& board = simulations_.board();
    const sim::Board& other = first.simulations_.board();
    if (board.config != other.config) {
      throw Error("{} ran on two boards, {} and {}, and a profile is of one", name, other.name,
                  board.name == other.name ? "a changed " + board.name : board.name);
    }
    if (options_.traced != first.options_.traced)
      throw Error("only part of {} ran with enable_trace, and a profile is traced as a whole or not at all", name);
  }

  runtime::RunOptions options_;
  runtime::Simulations simulations_;
  compiler::Executable executable_;
  runtime::GraphRunner runner_;
  std::mutex mutex_;
};

// The arrays for `names`, in their order. One that is left to its default is None.
std::vector<std::optional<Returned>> read_named(const std::filesystem::path& path,
                                                const std::vector<std::string>& names,
                                                const std::set<std::string>& with_default) {
  const std::vector<runtime::NamedArray> arrays = runtime::read_tensors(path);
  std::vector<std::optional<Returned>> matched;
  for (const std::optional<size_t> place : runtime::match_tensors(arrays, names, path.string(), with_default))
    matched.push_back(place ? std::optional(to_numpy(arrays[*place].array)) : std::nullopt);
  return matched;
}

double pcc_of(const Given& a, const Given& b) {
  const HostArray first = borrowed(a);
  const HostArray second = borrowed(b);
  if (first.shape != second.shape) {
    throw Error("the shapes {} and {} differ", kernels::to_string(first.shape), kernels::to_string(second.shape));
  }
  return runtime::pcc(floats_of(first), floats_of(second));
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(nb::module_::import_("tensim.errors").attr("Error").ptr(),
                    viz::printable(error.what(), true).c_str());
  }
}

void define(nb::module_& module) {
  using namespace nb::literals;
  using runtime::PccReport;
  using runtime::Profile;
  // Python may exit while PyTorch's caches still hold programs.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  set_interrupt_check([] {
    const nb::gil_scoped_acquire python;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });

  nb::class_<Profile>(module, "Profile")
      .def("json", [](const Profile& profile) { return viz::json_report(profile); })
      .def("report",
           [](const Profile& profile, size_t top) { return viz::run_report(profile, top, viz::terminal_width()); })
      .def("has_ops", [](const Profile& profile) { return !profile.ops.empty(); })
      .def("html", &viz::notebook_html)
      .def("saved", [](const runtime::Profile& profile) { return runtime::serialize(profile); })
      .def("save", [](const Profile& profile, const std::filesystem::path& path) {
        OutputFile(path).write(runtime::serialize(profile));
      });
  nb::class_<PccReport>(module, "PccReport")
      .def("json", [](const PccReport& report) { return viz::json_report(report); })
      .def("report", [](const PccReport& report, size_t top) {
        return viz::pcc_report({.ops = report.ops}, top, viz::terminal_width());
      });
  nb::class_<CompiledGraph>(module, "CompiledGraph")
      .def(nb::init<const std::string&, const std::string&, nb::handle>())
      .def("run", &CompiledGraph::run)
      .def("argument_shapes", &CompiledGraph::argument_shapes)
      .def("export_once", &CompiledGraph::export_once)
      .def("check", &CompiledGraph::check);
  module.def("simulate", &CompiledGraph::simulate, "name"_a, "programs"_a, "host_ops"_a, "pcc"_a.none(),
             "weights"_a = std::vector<int64_t>());
  module.def("diff", [](const Profile& a, const Profile& b, size_t top) {
    return viz::diff_report(analysis::diff(a, b), top, viz::terminal_width());
  });
  module.def("write_file",
             [](const std::filesystem::path& path, const std::string& text) { OutputFile(path).write(text); });
  module.def("check_writable", [](const std::filesystem::path& path) { OutputFile{path}; });
  module.def("stablehlo_ops", &compiler::stablehlo_ops);
  module.def("holds_stablehlo", &compiler::holds_stablehlo);
  module.def("stablehlo_graph", [](const std::string& name, const std::string& text) {
    const compiler::HostProgram program = compiler::import_stablehlo(name, text);
    if (!program.is_one_graph()) throw Error("the host runs a loop or a branch of {}, and this needs one graph", name);
    return program.graphs[0].text.text;
  });
  define_script_device(module);
  define_sweep(module);
  define_capacity(module);
  define_windows(module);
#ifdef TENSIM_HAS_PJRT
  define_plugin(module);
#endif
  module.def("fusion_names", &compiler::fusion_names);
  module.def("load_profile", &runtime::load_profile);
  module.def("read_tensors", &read_named);
  module.def("text_width", &viz::text_width);
  module.def("fidelity_choices", &compiler::fidelity_choices);
  module.def("board_names", &sim::board_names);
  module.def("files_hash", &files_hash);
  module.def("pcc", &pcc_of);
  module.def("is_mesh", [](const std::string& text) { return sim::parse_mesh(text).has_value(); });
  module.def("board_chips", [](nb::handle options) { return board_of(options).mesh.shape.chips(); });
}

}  // namespace

runtime::Profile profile_of(const std::string& name, const std::vector<std::string>& graphs, nb::handle options) {
  if (graphs.empty()) return {};
  std::deque<CompiledGraph> compiled;
  std::vector<CompiledGraph*> programs;
  programs.reserve(graphs.size());
  for (const std::string& text : graphs) programs.push_back(&compiled.emplace_back(name, text, options));
  return CompiledGraph::simulate(name, programs, {}, std::nullopt, {});
}

nb::object program_of(compiler::Executable executable, const sim::Board& board, const runtime::RunOptions& options) {
  return nb::cast(new CompiledGraph(std::move(executable), board, options), nb::rv_policy::take_ownership);
}

}  // namespace tensim

NB_MODULE(_native, module) { tensim::define(module); }
