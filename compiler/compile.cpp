#include "compiler/compile.h"

#include "base/error.h"
#include "compiler/diagnostics.h"
#include "compiler/dialects/mesh.h"
#include "compiler/emit/emit.h"
#include "compiler/experts/ops.h"
#include "compiler/fusions/fusions.h"
#include "compiler/import/ttir/import.h"
#include "compiler/locations.h"
#include "compiler/optimize.h"
#include "compiler/outline.h"
#include "compiler/placement/stand_ins.h"
#include "compiler/repeats.h"
#include "compiler/spmd/caches.h"

namespace tensim::compiler {
namespace {

constexpr size_t kLargestKeptGraph = size_t{1} << 25;

bool has_wide_integers(FuncOp function) {
  const auto is_wide = [](Value value) { return element_of(value).isInteger(64); };
  return llvm::any_of(function.getArguments(), is_wide) ||
         llvm::any_of(function.front(), [&](Operation& op) { return llvm::any_of(op.getResults(), is_wide); });
}

std::vector<Declared> declared(mlir::TypeRange types) {
  std::vector<Declared> all;
  for (const Type type : types) {
    const auto tensor = cast<RankedTensorType>(type);
    all.push_back({host_type(tensor.getElementType()), tensor.getShape().vec()});
  }
  return all;
}

// What the graph of a language model's step says of itself.
LogicalResult read_step(FuncOp function, Executable& executable) {
  std::optional<int64_t> chunks;
  for (const auto& [name, least, most, number] :
       {std::tuple("ttir.position", 0, 1 << 30, &executable.position),
        std::tuple("ttir.max_positions", 1, INT_MAX, &executable.max_positions),
        std::tuple("ttir.chunks", 1, 4096, &chunks)}) {
    if (!function->hasAttr(name)) continue;
    const auto given = function->getAttrOfType<mlir::IntegerAttr>(name);
    *number = given ? given.getValue().trySExtValue() : std::nullopt;
    if (*number < least || *number > most)
      return mlir::emitError(function.getLoc()) << name << " must be a number from " << least << " to " << most;
  }
  executable.chunks = chunks.value_or(1);
  const auto notes = function->getAttrOfType<mlir::ArrayAttr>("ttir.notes");
  for (const Attribute note : notes ? notes.getValue() : ArrayRef<Attribute>()) {
    if (const auto text = dyn_cast<mlir::StringAttr>(note)) executable.notes.push_back(printable(text.strref(), 400));
  }
  return success();
}

FailureOr<Executable> lower_model(FuncOp function, const Target& target, bool places) {
  if (function->hasAttr("ttir.owns_caches") && target.options.mesh)
    spmd::repeat_kv_heads(function, target.options.mesh->columns);
  // The passes narrow and reshape these types.
  const mlir::FunctionType type = function.getFunctionType();
  const bool wide = has_wide_integers(function);
  FailureOr<Executable> executable = places ? lower(function, target) : lower_unplaced(function, target);
  if (failed(executable) || failed(read_step(function, *executable))) return failure();
  if (places) stand_in(*executable, target.options.overrides, *target.costs);
  executable->declared_arguments = declared(type.getInputs());
  executable->declared_results = declared(type.getResults());
  executable->mesh = mesh_of(function);
  for (auto [index, argument] : llvm::enumerate(executable->declared_arguments))
    argument.sharding = sharding_in(function.getArgAttr(index, kSharding)).value_or(kReplicated);
  for (auto [index, result] : llvm::enumerate(executable->declared_results))
    result.sharding = sharding_in(function.getResultAttr(index, kSharding)).value_or(kReplicated);
  if (const auto note = function->getAttrOfType<mlir::StringAttr>(experts::kRoutingNote))
    executable->notes.push_back(note.str());
  executable->had_wide_integers = wide;
  executable->batch = batch_of(*executable);
  return executable;
}

void check_names(const CompileOptions& options) {
  const std::vector<std::string> names = fusion_names();
  for (const std::string& name : options.disabled_fusions) {
    if (name != kAllFusions && !llvm::is_contained(names, name))
      throw Error("there is no fusion '{}'. They are: {}, or all", name, fmt::join(names, ", "));
  }
}

// A graph that has been read. Each of these throws an Error.
class Compilation {
 public:
  Compilation(const GraphText& graph, const sim::Board& board, const CompileOptions& options, const Timing& timing = {})
      : name_(graph.generated ? graph.name : std::filesystem::path(graph.name).stem().string()),
        target_{board, options, std::make_shared<CostModel>(board, timing)} {
    check_names(options);
    module_ = import_graph(graph, context_, ImportMode::Model);
    check(static_cast<bool>(module_));
  }

  FuncOp model() { return *module_->getOps<FuncOp>().begin(); }

  Executable plan_of(FuncOp function, bool places) {
    FailureOr<Executable> executable = lower_model(function, target_, places);
    check(succeeded(executable));
    executable->name = printable(name_);
    measure_dram(*executable);
    return std::move(*executable);
  }

 private:
  void check(bool has_succeeded) const {
    diagnostics_.throw_if_any();
    if (!has_succeeded) throw Error("{} could not be compiled; tensim-opt --level-0 shows which pass fails", name_);
  }

  std::string name_;
  Target target_;
  MLIRContext context_{MLIRContext::Threading::DISABLED};
  Diagnostics diagnostics_{context_};
  mlir::OwningOpRef<ModuleOp> module_;
};

}  // namespace

int64_t batch_of(const Executable& executable) {
  for (const Declared& out : executable.declared_results) {
    for (auto [argument, in] : llvm::zip_equal(executable.arguments, executable.declared_arguments)) {
      const bool is_input = executable.tensors[argument].role == TensorRole::Input;
      if (is_input && out.shape.size() > 1 && in.shape.size() > 1 && in.shape[0] == out.shape[0]) return out.shape[0];
    }
  }
  return 0;
}

GraphText graph_in(const std::filesystem::path& model) { return read_graph(model); }

Executable outline(const GraphText& graph, const sim::Board& board, const CompileOptions& options) {
  Compilation compilation(graph, board, options);
  return compilation.plan_of(compilation.model(), false);
}

Footprint footprint(const GraphText& graph, const sim::Board& board, const CompileOptions& options) {
  Compilation compilation(graph, board, options);
  const auto footprint_of = [&](FuncOp function) -> Footprint {
    const Executable plan = compilation.plan_of(function, false);
    return {plan.dram_weights, plan.dram_state, plan.dram_peak - plan.dram_weights - plan.dram_state,
            least_ns(plan, board), plan.max_positions};
  };
  // An override may name any one layer.
  const std::optional<ShortenedModel> two =
      options.overrides.empty() ? shortened(compilation.model(), 2) : std::nullopt;
  if (!two) return footprint_of(compilation.model());
  const Footprint fewer = footprint_of(shortened(compilation.model(), 1)->function.get());
  Footprint whole = footprint_of(two->function.get());
  whole.weights += (whole.weights - fewer.weights) * two->left_out;
  whole.state += (whole.state - fewer.state) * two->left_out;
  whole.least_ns += (whole.least_ns - fewer.least_ns) * static_cast<double>(two->left_out);
  return whole;
}

Executable compile(const GraphText& graph, const sim::Board& board, const CompileOptions& options,
                   const Timing& timing) {
  Compilation compilation(graph, board, options, timing);
  Executable executable = compilation.plan_of(compilation.model(), true);
  check_dram(executable, board, options);
  if (std::string text = without_large_constants(graph.text); text.size() <= kLargestKeptGraph)
    executable.graph = {graph.name, std::move(text), graph.generated};
  return executable;
}

Executable compile(const std::filesystem::path& model, const sim::Board& board, const CompileOptions& options,
                   const Timing& timing) {
  return compile(read_graph(model), board, options, timing);
}

}  // namespace tensim::compiler
