#include "compiler/compile.h"

#include "compiler/diagnostics.h"
#include "compiler/emit/emit.h"
#include "compiler/import/import.h"
#include "compiler/locations.h"
#include "compiler/passes/passes.h"
#include "sim/error.h"

namespace tensim::compiler {
namespace {

FailureOr<Executable> lower(const std::filesystem::path& model, MLIRContext& context, const Target& target) {
  mlir::OwningOpRef<ModuleOp> module = import_file(model, context, ImportMode::Model);
  mlir::PassManager passes(&context);
  add_level_0_passes(passes, target);
  if (!module || failed(passes.run(*module))) return failure();
  return emit_executable(*module->getOps<FuncOp>().begin(), target.board);
}

}  // namespace

Executable compile(const std::filesystem::path& model, const sim::Board& board, const CompileOptions& options) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  const Diagnostics diagnostics(context);
  FailureOr<Executable> executable = lower(model, context, {board, options});
  diagnostics.throw_if_any();
  if (failed(executable))
    throw Error("{} could not be compiled; tensim-opt --level-0 shows which pass fails", model.string());
  executable->name = printable(model.stem().string());
  executable->dram_peak = fit_in_dram(*executable, board);
  return std::move(*executable);
}

}  // namespace tensim::compiler
