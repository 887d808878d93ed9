// Finds the functions to compile among a file's wrappers, and inlines their calls.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/dialects/dialects.h"
#include "compiler/dialects/mesh.h"
#include "compiler/import/stages.h"
#include "sim/mesh.h"

namespace tensim::compiler {
namespace {

using mlir::func::CallOp;

constexpr int kDeepestCall = 64;
constexpr size_t kMostOps = 500'000;

SmallVector<FuncOp> public_functions(ModuleOp file) {
  SmallVector<FuncOp> functions;
  file.walk([&](FuncOp function) {
    if (!function.isExternal() && !function->getParentOfType<ttcore::CpuModuleOp>()) functions.push_back(function);
  });
  const auto is_private = [](FuncOp function) { return function.isPrivate(); };
  if (!llvm::all_of(functions, is_private)) llvm::erase_if(functions, is_private);
  return functions;
}

FuncOp choose_entry(ModuleOp file, SmallVector<FuncOp> functions) {
  for (const StringRef name : {"main", "forward"}) {
    const auto* named = llvm::find_if(functions, [&](FuncOp function) { return function.getName() == name; });
    if (named != functions.end()) return *named;
  }
  llvm::StringSet<> called;
  file.walk([&](CallOp call) { called.insert(call.getCallee()); });
  const auto is_called = [&](FuncOp function) { return called.contains(function.getName()); };
  if (!llvm::all_of(functions, is_called)) llvm::erase_if(functions, is_called);
  if (functions.size() == 1) return functions[0];
  const auto names = llvm::map_to_vector(functions, [](FuncOp function) { return function.getName(); });
  mlir::emitError(file.getLoc()) << "any of " << names.size()
                                 << " functions could be the model; name one of them main: " << llvm::join(names, ", ");
  return nullptr;
}

LogicalResult expect_straight_line(FuncOp function, Location used_at) {
  if (function.getBody().hasOneBlock() && isa<mlir::func::ReturnOp>(function.front().back())) return success();
  return mlir::emitError(used_at) << "@" << function.getName()
                                  << " must have a body of one block that ends in a return; branches are not supported";
}

class Inliner {
 public:
  explicit Inliner(FuncOp entry) : entry_(entry) {}

  // Appends the ops of `function`, whose arguments `mapping` holds, and gives what it returns.
  FailureOr<SmallVector<Value>> append(FuncOp function, mlir::IRMapping mapping, mlir::OpBuilder& builder, int depth) {
    const auto mapped = [&](ValueRange values) {
      return llvm::map_to_vector(values, [&](Value value) { return mapping.lookupOrDefault(value); });
    };
    for (Operation& op : function.front().without_terminator()) {
      if (++ops_ > kMostOps) {
        return mlir::emitError(entry_.getLoc()) << "the model has more than " << kMostOps << " ops; compile a part";
      }
      auto call = dyn_cast<CallOp>(op);
      if (!call) {
        builder.clone(op, mapping);
        continue;
      }
      auto callee = symbols_.lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
      if (!callee) return call.emitError() << "calls @" << call.getCallee() << ", which the file does not define";
      if (depth == kDeepestCall) {
        return call.emitError() << "calls nest more than " << kDeepestCall << " deep; recursion is not supported";
      }
      if (failed(expect_straight_line(callee, call.getLoc()))) return failure();
      mlir::IRMapping arguments;
      arguments.map(callee.getArguments(), mapped(call.getOperands()));
      const auto results = append(callee, std::move(arguments), builder, depth + 1);
      if (failed(results)) return failure();
      mapping.map(call.getResults(), *results);
    }
    return mapped(function.front().back().getOperands());
  }

 private:
  FuncOp entry_;
  mlir::SymbolTableCollection symbols_;
  size_t ops_ = 0;
};

// Tenstorrent's files name it on a module around the function.
void take_mesh(FuncOp function, FuncOp copy) {
  for (Operation* outer = function->getParentOp(); outer != nullptr; outer = outer->getParentOp()) {
    for (const StringRef name : {"ttcore.meshes", "tt.meshes"}) {
      const auto meshes = outer->getAttrOfType<mlir::OpaqueAttr>(name);
      const auto mesh =
          meshes ? sim::parse_mesh(meshes.getAttrData().split('=').second.split('>').first.trim()) : std::nullopt;
      if (mesh && mesh->chips() > 1) set_mesh(copy, *mesh);
    }
  }
}

LogicalResult copy_inlined(FuncOp function, ModuleOp into) {
  if (failed(expect_straight_line(function, function.getLoc()))) return failure();
  FuncOp copy = function.cloneWithoutRegions();
  into.push_back(copy);
  take_mesh(function, copy);
  auto builder = mlir::OpBuilder::atBlockEnd(copy.addEntryBlock());
  mlir::IRMapping arguments;
  arguments.map(function.getArguments(), copy.getArguments());
  const auto results = Inliner(function).append(function, std::move(arguments), builder, 0);
  if (failed(results)) return failure();
  mlir::func::ReturnOp::create(builder, function.front().back().getLoc(), *results);
  return success();
}

}  // namespace

mlir::OwningOpRef<ModuleOp> extract_functions(ModuleOp file, ImportMode mode) {
  SmallVector<FuncOp> functions = public_functions(file);
  if (functions.empty()) {
    mlir::emitError(file.getLoc()) << "there is no function with a body; put the graph in a func.func";
    return nullptr;
  }
  if (mode == ImportMode::Model) functions = {choose_entry(file, functions)};
  mlir::OwningOpRef<ModuleOp> module = ModuleOp::create(file.getLoc());
  for (const FuncOp function : functions) {
    if (!function || failed(copy_inlined(function, *module))) return nullptr;
  }
  return module;
}

}  // namespace tensim::compiler
