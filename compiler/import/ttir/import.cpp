#include "compiler/import/ttir/import.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/IR/Verifier.h>

#include "compiler/dialects/attribute_text.h"
#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {

mlir::OwningOpRef<ModuleOp> parse_file(const GraphText& graph, MLIRContext& context, Aliases* aliases) {
  context.loadDialect<mlir::func::FuncDialect, ttcore::TTCoreDialect, ttir::TTIRDialect, plan::PlanDialect>();
  context.allowUnregisteredDialects();
  const std::string& name = graph.name;
  const std::string text = prepare_text(graph.text, name);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, name), llvm::SMLoc());
  mlir::OwningOpRef<ModuleOp> file = ModuleOp::create(mlir::FileLineColLoc::get(&context, name, 0, 0));
  mlir::AsmParserState state;
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
  if (failed(mlir::parseAsmSourceFile(sources, file->getBody(), config, graph.generated ? nullptr : &state))) {
    return nullptr;
  }
  // A written location replaces the op's place in the file, which is what a reader of an error needs most.
  file->walk([&](Operation* op) {
    const auto* definition = state.getOpDef(op);
    if (definition == nullptr) return;
    const Location place = mlir::FileLineColLoc::get(&context, name, sources.FindLineNumber(definition->loc.Start), 0);
    op->setLoc(mlir::FusedLoc::get(&context, {place, op->getLoc()}));
  });
  if (failed(mlir::verify(*file))) return nullptr;
  if (aliases == nullptr) return file;
  for (const auto& alias : state.getAttributeAliasDefs()) {
    if (alias.value && !isa<mlir::LocationAttr>(alias.value)) (*aliases)["#" + alias.name.str()] = alias.value;
  }
  for (const auto& alias : state.getTypeAliasDefs()) (*aliases)["!" + alias.name.str()] = alias.value;
  return file;
}

std::optional<ttcore::ArgumentType> argument_type_in(Attribute mark) {
  if (const auto known = dyn_cast<ttcore::ArgumentTypeAttr>(mark)) return known.getValue();
  const std::optional<Term> parsed = parse_named(mark);
  const auto string = dyn_cast<mlir::StringAttr>(mark);
  const StringRef name = string ? string.strref() : parsed ? parsed->enumerator() : "";
  ttcore::ArgumentType type{};
  return boost::describe::enum_from_string(name.str().c_str(), type) ? std::optional(type) : std::nullopt;
}

// Older files spell the attribute with the dialect's first name, tt.
LogicalResult upgrade_argument_types(FuncOp function) {
  for (unsigned index = 0; index < function.getNumArguments(); ++index) {
    for (const StringRef name : {"tt.argument_type", "ttcore.argument_type"}) {
      const Attribute mark = function.getArgAttr(index, name);
      if (!mark) continue;
      const std::optional<ttcore::ArgumentType> type = argument_type_in(mark);
      if (!type) {
        return mlir::emitError(function.getLoc())
               << "the " << name << " of argument " << index << " must be input, parameter or constant";
      }
      function.setArgAttr(index, "ttcore.argument_type", ttcore::ArgumentTypeAttr::get(function.getContext(), *type));
    }
  }
  return success();
}

// Other tools leave attributes of their own on arguments, so only a near miss of one that counts here is an error.
LogicalResult check_argument_attributes(FuncOp function) {
  constexpr unsigned kMostSlips = 2;
  for (unsigned index = 0; index < function.getNumArguments(); ++index) {
    for (const mlir::NamedAttribute given : mlir::function_interface_impl::getArgAttrs(function, index)) {
      const StringRef name = given.getName();
      for (const StringRef known : {"ttcore.argument_type", "ttcore.weight_dtype"}) {
        if (name == known || name.edit_distance_insensitive(known, true, kMostSlips) > kMostSlips) continue;
        return mlir::emitError(function.getLoc()) << "argument " << index << " has the unknown attribute '" << name
                                                  << "'; did you mean '" << known << "'?";
      }
    }
  }
  return success();
}

mlir::OwningOpRef<ModuleOp> import_graph(const GraphText& graph, MLIRContext& context, ImportMode mode) {
  const mlir::OwningOpRef<ModuleOp> file = parse_file(graph, context);
  mlir::OwningOpRef<ModuleOp> module = file ? extract_functions(*file, mode) : nullptr;
  if (!module) return nullptr;

  bool valid = true;
  for (const FuncOp function : module->getOps<FuncOp>()) {
    valid &= succeeded(check_argument_attributes(function));
    valid &= succeeded(upgrade_argument_types(function));
    valid &= succeeded(check_types(function, mode));
    valid &= succeeded(upgrade_ops(function, mode));
    valid = valid && succeeded(expand_ops(function));
  }
  if (!valid) return nullptr;
  return module;
}

}  // namespace tensim::compiler
