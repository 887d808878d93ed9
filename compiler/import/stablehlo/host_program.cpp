#include "compiler/import/stablehlo/host_program.h"

#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Parser/Parser.h>

#include "base/error.h"
#include "compiler/diagnostics.h"
#include "compiler/emit/emit.h"
#include "compiler/import/stablehlo/marks.h"
#include "compiler/import/stablehlo/parameters.h"
#include "compiler/import/stablehlo/shardings.h"
#include "compiler/import/stablehlo/walker.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {
namespace {

using namespace stablehlo;

FuncOp entry_of(ModuleOp file, const std::string& name) {
  SmallVector<FuncOp> functions;
  file.walk([&](FuncOp function) {
    if (!function.isExternal() && (function.isPublic() || function.getName() == "main")) functions.push_back(function);
  });
  const auto* main = llvm::find_if(functions, [](FuncOp function) { return function.getName() == "main"; });
  if (main == functions.end() && functions.size() != 1)
    throw Error("{} has {} public functions; name the model main", name, functions.size());
  return main == functions.end() ? functions[0] : *main;
}

// torch_xla leaves in what nothing needs, such as a max pool's indices.
void remove_unused(ModuleOp file) {
  file.walk([](mlir::Block* block) {
    for (Operation& op : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (op.getNumResults() > 0 && op.use_empty() && !is(&op, "custom_call")) op.erase();
    }
  });
}

// Unset, with a fault in the context, for a type that the device cannot hold.
std::optional<Declared> declare(Type type, Location place, const llvm::Twine& what) {
  if (const std::optional<std::string> fault = type_fault(type)) {
    mlir::emitError(place) << what << ": " << *fault;
    return std::nullopt;
  }
  const auto tensor = cast<RankedTensorType>(type);
  return Declared{host_type(tensor.getElementType()), tensor.getShape().vec()};
}

void take_layout(FuncOp entry, Attribute stated, HostValue& value) {
  for (const Layout layout : layouts_in(entry, stated)) {
    value.declared.sharding = layout.sharding;
    value.has_sharding = true;
    value.swapped = layout.swapped;
  }
}

Values take_arguments(FuncOp entry, Segments& segments, HostProgram& program) {
  mlir::Builder builder(entry.getContext());
  Values arguments(entry.getNumArguments());
  for (auto [index, type] : llvm::enumerate(argument_types(entry))) {
    std::string name = argument_name(entry, index);
    if (name.empty()) name = "arg" + std::to_string(index);
    const Type tensor = entry.getArgument(index).getType();
    const std::optional<Declared> declared =
        declare(tensor, location_of(entry, place_of(entry, {})), "the argument " + name);
    if (!declared) continue;
    mlir::NamedAttrList attributes;
    attributes.set("ttir.name", builder.getStringAttr(name));
    attributes.set("ttcore.argument_type", ttcore::ArgumentTypeAttr::get(entry.getContext(), type));
    if (const Attribute format = entry.getArgAttr(index, "ttcore.weight_dtype"))
      attributes.set("ttcore.weight_dtype", format);
    HostValue argument{0, *declared, name,
                       type == ttcore::ArgumentType::input ? TensorRole::Input : TensorRole::Parameter,
                       is_donated(entry, index)};
    take_layout(entry, entry.getArgAttr(index, "sdy.sharding"), argument);
    if (argument.has_sharding && program.mesh.chips() > 1)
      attributes.set(kSharding, sharding_attribute(entry.getContext(), argument.declared.sharding));
    const Value value = segments.from_host(tensor, attributes.getDictionary(entry.getContext()));
    argument.slot = segments.slot_of(value);
    program.arguments.push_back(std::move(argument));
    // The first graph takes them all, in order.
    if (is_bounded_tensor(tensor)) arguments[index] = segments.use(value);
  }
  return arguments;
}

void give_result(FuncOp entry, unsigned index, Value value, Segments& segments, HostProgram& program) {
  const std::optional<Declared> declared = declare(entry.getResultTypes()[index], entry.getLoc(), "a result");
  if (!declared) return;
  HostValue& result = program.results.emplace_back(HostValue{0, *declared});
  take_layout(entry, entry.getResultAttr(index, "sdy.sharding"), result);
  value = value ? segments.use(value) : value;
  if (value && result.has_sharding && program.mesh.chips() > 1) {
    const Sharding sharding = result.declared.sharding;
    value = ttir::ShardingConstraintOp::create(segments.builder(), value.getLoc(), value.getType(), value,
                                               Dims{sharding[0], sharding[1]});
  }
  result.slot = value ? segments.result_slot(value) : program.slots++;
}

HostProgram convert(FuncOp entry, const std::string& name, const Diagnostics& diagnostics) {
  HostProgram program{.name = name, .mesh = file_mesh(entry)};
  Segments segments(*entry.getContext(), program);
  const StringRef approximation =
      has_unread_shardings(entry) ? "it is timed on one chip, since only Shardy's shardings are read, and not GSPMD's"
                                  : "";
  const Values results = Walker(segments, approximation).call(entry, take_arguments(entry, segments, program), {});
  diagnostics.throw_if_any();
  for (auto [index, value] : llvm::enumerate(results)) give_result(entry, index, value, segments, program);
  diagnostics.throw_if_any();
  segments.finish();
  return program;
}

}  // namespace

bool HostProgram::is_one_graph() const {
  return body.size() == 1 && graphs.size() == 1 && graphs[0].inputs.size() == arguments.size() &&
         graphs[0].outputs.size() == results.size() && !results.empty();
}

HostProgram import_stablehlo(const std::string& name, const std::string& text) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::func::FuncDialect, ttcore::TTCoreDialect, ttir::TTIRDialect>();
  context.allowUnregisteredDialects();
  const Diagnostics diagnostics(context);
  const auto file = mlir::parseSourceString<ModuleOp>(prepare_text(text, name),
                                                      mlir::ParserConfig(&context, /*verifyAfterParse=*/false), name);
  diagnostics.throw_if_any();
  remove_unused(*file);
  FuncOp entry = entry_of(*file, name);
  read_marks(entry);

  try {
    return convert(entry, name, diagnostics);
  } catch (const Refusal& refusal) {
    throw Error("{} is not supported: {}", name, refusal.what());
  }
}

bool holds_stablehlo(const std::filesystem::path& path) {
  std::error_code unknown;
  if (!is_regular_file(path, unknown)) return false;
  const auto buffer = llvm::MemoryBuffer::getFile(path.string(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  const StringRef text = buffer ? (*buffer)->getBuffer() : "";
  if (text.starts_with("ML\xEFR")) return true;
  const auto has = [&](StringRef part) { return text.contains(part); };
  return llvm::any_of(std::array{"stablehlo.", "vhlo.", "chlo.", "mhlo."}, has) && !has_ops_of("ttir", text);
}

std::vector<std::string> stablehlo_ops() {
  std::vector<std::string> names = {"stablehlo.case", "stablehlo.composite", "stablehlo.if", "stablehlo.while"};
  for (const StringRef name : all_rules().all().keys()) names.push_back(name.str());
  llvm::sort(names);
  return names;
}

}  // namespace tensim::compiler
