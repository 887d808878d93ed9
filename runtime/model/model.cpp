#include "runtime/model/model.h"

#include <boost/algorithm/string/predicate.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/python.h"
#include "compiler/outline.h"
#include "runtime/model/fastest_mesh.h"
#include "runtime/model/graph_cache.h"
#include "runtime/plan/replay.h"
#include "runtime/profile/profile_json.h"
#include "runtime/values/tensor_files.h"

namespace tensim::runtime {
namespace {

bool is_from_catalogue(const std::string& name) { return name.starts_with("hf:") || name.starts_with("zoo:"); }

}  // namespace

Model::Model(ModelRequest request) : request_(std::move(request)) {
  const std::string& name = request_.name;
  const bool is_open = is_from_catalogue(name) || boost::iends_with(name, ".pt2") || boost::iends_with(name, ".onnx");
  const bool is_plan = !is_open && compiler::holds_vendor_plan(name);
  const bool is_stablehlo = !is_open && !is_plan && compiler::holds_stablehlo(name);
  if (!is_open && (!request_.dims.empty() || request_.batch || request_.sequence || request_.decode)) {
    throw Error("{} is read as {}, whose shapes are fixed. Leave out --dim, --batch, --seq and --decode", name,
                is_plan        ? "TTNN IR"
                : is_stablehlo ? "StableHLO"
                               : "TTIR");
  }
  if (is_plan && request_.values)
    throw Error("{} is a compiled plan, which is timed without values. Give its TTIR to compute them", name);
  if (!is_plan && request_.decode_position)
    throw Error("--decode-position is for a plan that TT-Forge compiled, and {} is not one. Try --seq", name);
  if (is_plan) plan_ = compiler::read_vendor_plan(name);
  if (!is_open && !is_stablehlo) return;
  const std::string title =
      is_from_catalogue(name) ? name.substr(name.find(':') + 1) : std::filesystem::path(name).stem().string();
  generated_ = {title, convert(name.starts_with("zoo:") ? "tensim_zoo.convert" : "tensim.convert"), /*generated=*/true};
  // Only jaxlib prints the generic form.
  if (generated_->text.find("\"builtin.module\"(") == std::string::npos) return;
  compiler::HostProgram program = compiler::import_stablehlo(title, generated_->text);
  if (program.is_one_graph()) {
    generated_ = std::move(program.graphs[0].text);
  } else {
    flow_ = std::move(program);
  }
}

// tensim/convert.py is the other side of this.
std::string Model::convert(const std::string& module) {
  constexpr Bytes kLargestText(int64_t{1} << 30);
  const GraphCache cache(request_);
  // A pipe holds something else each time.
  std::error_code absent;
  const bool is_kept =
      !request_.values && (is_from_catalogue(request_.name) || std::filesystem::is_regular_file(request_.name, absent));
  if (std::optional<std::string> kept = is_kept ? cache.find() : std::nullopt) return std::move(*kept);
  const MemoryFile text;
  const MemoryFile answer;
  const MemoryFile tensors;
  std::vector<std::string> words = {"--model=" + request_.name, "--text=" + text.path()};
  if (request_.values) words.push_back("--tensors=" + tensors.path());
  if (is_kept) words.push_back("--kept=" + answer.path());
  if (request_.inputs) words.push_back("--inputs=" + *request_.inputs);
  for (const std::string& dim : request_.dims) words.push_back("--dim=" + dim);
  if (request_.batch) words.push_back(fmt::format("--batch={}", *request_.batch));
  if (request_.sequence) words.push_back(fmt::format("--seq={}", *request_.sequence));
  if (request_.decode) words.emplace_back("--decode");

  if (!run_python(module, words, text.path())) {
    throw Error(
        "{} could not read {}, for the reason above. If it lacks the tensim package, set TENSIM_PYTHON to a Python "
        "that has it",
        python_program(), request_.name);
  }
  // A StableHLO file holds no tensors, and its inputs are read here.
  if (std::filesystem::file_size(tensors.path()) > 0) {
    converted_arguments_.emplace();
    for (NamedArray& tensor : read_tensors(tensors.path())) converted_arguments_->push_back(std::move(tensor.array));
  }
  std::string graph = read_file(text.path(), kLargestText);
  if (!is_kept) return graph;
  std::optional<std::string> sized = cache.keep(read_file(answer.path(), kLargestText), std::move(graph));
  if (!sized) throw Error("at this batch and length, a tensor of {} has too many elements to count", request_.name);
  return std::move(*sized);
}

bool Model::takes_batch() const { return request_.batch || is_from_catalogue(request_.name); }

const std::string& Model::imported_text() const {
  if (flow_) throw Error("TTIR holds one graph, and the host runs a loop or a branch of {}", request_.name);
  if (plan_) throw Error("{} is a compiled plan, and holds no TTIR", request_.name);
  if (!generated_) throw Error("{} is TTIR already", request_.name);
  return generated_->text;
}

compiler::Executable Model::compile(Simulations& simulations, const RunOptions& options, bool explaining) const {
  if (plan_ && options.target.exported)
    throw Error("{} is a compiled plan already. Give its TTIR to get tensim's plan as code", request_.name);
  if (plan_ && (options.auto_mesh || encode(options.compile) != encode(compiler::CompileOptions()))) {
    throw Error(
        "{} is a compiled plan, which is timed as it stands. Leave out -O and the other compile options, or give its "
        "TTIR",
        request_.name);
  }
  if (plan_) return replay(*plan_, simulations.board(), {options.traced, request_.decode_position});
  if (flow_) return CompiledProgram(*flow_, simulations, options, explaining).along(nullptr);
  if (generated_) return compile_graph(*generated_, simulations, options, explaining);
  return compile_graph(compiler::graph_in(request_.name), simulations, options, explaining);
}

compiler::Footprint Model::footprint(const sim::Board& board, const compiler::CompileOptions& options) const {
  if (plan_ || flow_) throw Error("{} is not one graph that tensim compiles", request_.name);
  return compiler::footprint(generated_ ? *generated_ : compiler::graph_in(request_.name), board, options);
}

std::vector<kernels::HostArray> Model::follow(std::span<const kernels::HostArray> arguments, Simulations& simulations,
                                              const RunOptions& options, compiler::Executable& path) const {
  CompiledProgram program(*flow_, simulations, options);
  ControlPath taken;
  std::vector<kernels::HostArray> results = program.run(arguments, taken);
  path = program.along(&taken);
  return results;
}

std::vector<kernels::HostArray> Model::arguments(const compiler::Executable& executable) const {
  if (converted_arguments_) return *converted_arguments_;
  if (request_.inputs) return read_arguments(*request_.inputs, executable);
  if (executable.arguments.empty()) return {};
  throw Error("values need --inputs FILE, with a tensor for each of the {} arguments of {}",
              executable.arguments.size(), request_.name);
}

}  // namespace tensim::runtime
