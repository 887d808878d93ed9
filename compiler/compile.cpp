#include "compiler/compile.h"

#include "compiler/diagnostics.h"
#include "compiler/dialects/tensors.h"
#include "compiler/emit/emit.h"
#include "compiler/import/import.h"
#include "compiler/locations.h"
#include "compiler/passes/passes.h"
#include "sim/error.h"

namespace tensim::compiler {
namespace {

using Import = llvm::function_ref<mlir::OwningOpRef<ModuleOp>(MLIRContext&)>;

bool has_wide_integers(FuncOp function) {
  const auto is_wide = [](Value value) { return element_of(value).isInteger(64); };
  return llvm::any_of(function.getArguments(), is_wide) ||
         llvm::any_of(function.front(), [&](Operation& op) { return llvm::any_of(op.getResults(), is_wide); });
}

FailureOr<Executable> lower(mlir::OwningOpRef<ModuleOp> module, const Target& target) {
  if (!module) return failure();
  FuncOp function = *module->getOps<FuncOp>().begin();
  // The passes narrow these types.
  const SmallVector<Type> results(function.getResultTypes());
  const bool wide = has_wide_integers(function);
  mlir::PassManager passes(module->getContext());
  add_level_0_passes(passes, target);
  if (failed(passes.run(*module))) return failure();
  FailureOr<Executable> executable = emit_executable(function, target.board);
  if (failed(executable)) return failure();
  for (const Type type : results)
    executable->result_types.push_back(host_type(cast<RankedTensorType>(type).getElementType()));
  executable->had_wide_integers = wide;
  return executable;
}

Executable compile_imported(const std::string& name, Import import, const Target& target) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const Diagnostics diagnostics(context);
  FailureOr<Executable> executable = lower(import(context), target);
  diagnostics.throw_if_any();
  if (failed(executable)) throw Error("{} could not be compiled; tensim-opt --level-0 shows which pass fails", name);
  executable->name = printable(name);
  executable->dram_peak = fit_in_dram(*executable, target.board);
  return std::move(*executable);
}

}  // namespace

Executable compile(const std::filesystem::path& model, const sim::Board& board, const CompileOptions& options) {
  const auto import = [&](MLIRContext& context) { return import_file(model, context, ImportMode::Model); };
  return compile_imported(model.stem().string(), import, {board, options});
}

Executable compile_generated(const std::string& name, const std::string& text, const sim::Board& board,
                             const CompileOptions& options) {
  return compile_imported(name, [&](MLIRContext& context) { return import_generated(name, text, context); },
                          {board, options});
}

}  // namespace tensim::compiler
