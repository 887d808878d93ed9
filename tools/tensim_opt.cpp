// tensim-opt: reads an MLIR file, runs the passes named on the command line, and prints the result.
#include <llvm/Support/CommandLine.h>
#include <mlir/IR/AsmState.h>
#include <mlir/Pass/PassRegistry.h>

#include "base/error.h"
#include "compiler/diagnostics.h"
#include "compiler/import/ttir/import.h"
#include "compiler/op_list.h"
#include "compiler/passes/passes.h"
#include "sim/board/mesh.h"

namespace {

namespace cl = llvm::cl;
namespace compiler = tensim::compiler;
using tensim::kernels::DataType;

int run(const std::string& path, const std::string& output, const mlir::PassPipelineCLParser& pipeline) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  const compiler::Diagnostics diagnostics(context);
  auto module = compiler::import_graph(compiler::read_graph(path), context, compiler::ImportMode::Tool);
  auto passes = mlir::PassManager::on<mlir::ModuleOp>(&context, mlir::PassManager::Nesting::Implicit);
  const auto complain = [](const llvm::Twine& message) {
    llvm::errs() << message << '\n';
    return llvm::failure();
  };
  const bool done = module && succeeded(mlir::applyPassManagerCLOptions(passes)) &&
                    succeeded(pipeline.addToPipeline(passes, complain)) && succeeded(passes.run(*module));
  diagnostics.throw_if_any();
  if (!done) return 1;
  std::error_code problem;
  llvm::raw_fd_ostream out(output, problem);
  if (problem) throw tensim::Error("cannot write {}: {}", output, problem.message());
  module->print(out);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  compiler::Target target;
  compiler::register_passes(target);
  mlir::registerAsmPrinterCLOptions();
  mlir::registerPassManagerCLOptions();

  cl::opt<std::string> input(cl::Positional, cl::desc("<file.mlir>"));
  cl::opt<bool> list_ops("list-ops", cl::desc("Print every op as Markdown, and stop"));
  cl::opt<std::string> output("o", cl::init("-"), cl::desc("Where to write the result"));
  cl::opt<std::string> device("device", cl::init("n150"), cl::desc("A board's name or JSON file"));
  cl::opt<std::string> mesh("mesh", cl::desc("Rows x columns of chips, for a graph without a mesh"));
  cl::opt<bool> no_const_eval("no-const-eval", cl::desc("Prepare weights in every iteration"));
  cl::opt<DataType> weight_dtype("weight-dtype", cl::desc("The format of matmul weights"),
                                 cl::values(clEnumValN(DataType::Bfp8, "bfp8", "8 bits, with shared exponents"),
                                            clEnumValN(DataType::Bfp4, "bfp4", "4 bits, with shared exponents")));
  cl::opt<DataType> dtype(
      "dtype", cl::desc("The format of weights and activations"),
      cl::values(clEnumValN(DataType::BFloat16, "bf16", "16 bits"), clEnumValN(DataType::Bfp8, "bfp8", "8 bits"),
                 clEnumValN(DataType::Bfp4, "bfp4", "4 bits")));
  cl::list<std::string> no_fusion("no-fusion", cl::CommaSeparated, cl::desc("Fusions to switch off, or all"));
  cl::opt<std::string> fidelity("math-fidelity", cl::desc("Passes over the mantissas, or ttnn_default"));
  enum class Switch : uint8_t { Off, On };
  cl::opt<Switch> fp32_dest_acc(
      "fp32-dest-acc", cl::init(Switch::On), cl::desc("Accumulate in 32 bits"),
      cl::values(clEnumValN(Switch::On, "on", "The default"), clEnumValN(Switch::Off, "off", "16 bits")));
  mlir::PassPipelineCLParser pipeline("", "Passes to run, in order");
  cl::ParseCommandLineOptions(argc, argv, "Runs tensim's compiler passes on an MLIR file\n");

  target.options = {.const_eval = !no_const_eval,
                    .fp32_dest_acc = fp32_dest_acc == Switch::On,
                    .disabled_fusions = {no_fusion.begin(), no_fusion.end()}};
  target.options.mesh = tensim::sim::parse_mesh(mesh.getValue());
  if (dtype.getNumOccurrences() > 0) target.options.dtype = dtype.getValue();
  if (weight_dtype.getNumOccurrences() > 0) target.options.weight_dtype = weight_dtype.getValue();
  try {
    if (list_ops) {
      llvm::outs() << compiler::op_list_page();
      return 0;
    }
    if (input.empty()) throw tensim::Error("name a file of MLIR");
    if (!fidelity.empty()) compiler::set_fidelity(target.options, fidelity.getValue());
    target.board = tensim::sim::load_board(device.getValue());
    target.costs = std::make_shared<compiler::CostModel>(target.board, compiler::Timing{.traced = true});
    return run(input, output, pipeline);
  } catch (const std::exception& error) {
    llvm::errs() << "error: " << error.what() << '\n';
    return 1;
  }
}
