// Finds the functions to compile among a file's wrappers, and inlines their calls.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <mlir/IR/IRMapping.h>

#include "compiler/approximations.h"
#include "compiler/dialects/attribute_text.h"
#include "compiler/dialects/dialects.h"
#include "compiler/dialects/mesh.h"
#include "compiler/import/ttir/stages.h"
#include "compiler/locations.h"
#include "sim/board/mesh.h"

namespace tensim::compiler {
namespace {

bool is_composite(Operation* op) { return op->getName().getStringRef() == "ttcore.composite"; }

// A composite is a call of its decomposition. Null for any other op.
mlir::FlatSymbolRefAttr callee_of(Operation* op) {
  if (auto call = dyn_cast<mlir::func::CallOp>(op)) return call.getCalleeAttr();
  return is_composite(op) ? llvm::dyn_cast_if_present<mlir::FlatSymbolRefAttr>(attribute_of(op, "decomposition"))
                          : nullptr;
}

// TTNN has a call for each composite that Tenstorrent's compiler writes. Of those, the fusions find rotary embedding.
void note_decomposed(Operation* composite, llvm::iterator_range<mlir::Block::iterator> ops) {
  const auto name = llvm::dyn_cast_if_present<mlir::StringAttr>(attribute_of(composite, "composite_name"));
  if (!name || name == "rotary_embedding") return;
  for (Operation& op : ops)
    note_approximation(&op, "the composite " + printable(name, 60) + " is timed as its decomposition");
}

SmallVector<FuncOp> public_functions(ModuleOp file) {
  SmallVector<FuncOp> functions;
  file.walk([&](FuncOp function) {
    if (!function.isExternal() && !function->getParentOfType<ttcore::CpuModuleOp>()) functions.push_back(function);
  });
  if (functions.empty())
    mlir::emitError(file.getLoc()) << "there is no function with a body; put the graph in a func.func";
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
  file.walk([&](Operation* op) {
    if (const auto callee = callee_of(op)) called.insert(callee.getValue());
  });
  const auto is_called = [&](FuncOp function) { return called.contains(function.getName()); };
  if (!llvm::all_of(functions, is_called)) llvm::erase_if(functions, is_called);
  if (functions.size() == 1) return functions[0];
  const auto names = llvm::map_to_vector(functions, [](FuncOp function) { return function.getName(); });
  mlir::emitError(file.getLoc()) << "any of " << names.size()
                                 << " functions could be the model; name one of them main: " << llvm::join(names, ", ");
  return nullptr;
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
      const mlir::FlatSymbolRefAttr name = callee_of(&op);
      if (!name) {
        if (is_composite(&op)) return op.emitOpError() << "needs a decomposition, which names a function";
        builder.clone(op, mapping);
        continue;
      }
      auto callee = symbols_.lookupNearestSymbolFrom<FuncOp>(&op, name);
      if (!callee) return op.emitError() << "calls " << name << ", which the file does not define";
      if (depth == kDeepestCall) {
        return op.emitError() << "calls nest more than " << kDeepestCall << " deep; recursion is not supported";
      }
      if (failed(expect_straight_line(callee, op.getLoc()))) return failure();
      if (callee.getArgumentTypes() != op.getOperandTypes() || callee.getResultTypes() != op.getResultTypes())
        return op.emitOpError() << "needs the types of " << name << ", which are " << callee.getFunctionType();
      mlir::IRMapping arguments;
      arguments.map(callee.getArguments(), mapped(op.getOperands()));
      mlir::Block& body = *builder.getBlock();
      Operation* const previous = body.empty() ? nullptr : &body.back();
      const auto results = append(callee, std::move(arguments), builder, depth + 1);
      if (failed(results)) return failure();
      if (is_composite(&op))
        note_decomposed(&op, {previous != nullptr ? std::next(previous->getIterator()) : body.begin(), body.end()});
      mapping.map(op.getResults(), *results);
    }
    return mapped(function.front().back().getOperands());
  }

 private:
  FuncOp entry_;
  mlir::SymbolTableCollection symbols_;
  size_t ops_ = 0;
};

// The first of #ttcore.meshes<[<"mesh" = 1x2>, ...]>, which is the one that ops run on.
std::optional<MeshShape> first_mesh(Attribute meshes) {
  std::optional<Term> term = parse_named(meshes);
  for (const StringRef bracket : {"[", "<"}) {
    if (!term || term->entries.empty() || !term->entries[0][0].is(bracket)) return std::nullopt;
    term = Term(term->entries[0][0]);
  }
  if (term->entries.empty()) return std::nullopt;
  const std::optional<Dims> sides = term->entries[0].back().integers();
  return sides ? sim::parse_mesh(shape_text(with_rank(*sides, std::max<int64_t>(std::ssize(*sides), 2))))
               : std::nullopt;
}

// Tenstorrent's files name it on a module around the function.
LogicalResult take_mesh(FuncOp function, FuncOp copy) {
  for (Operation* outer = function->getParentOp(); outer != nullptr; outer = outer->getParentOp()) {
    for (const StringRef name : {"ttcore.meshes", "tt.meshes"}) {
      if (!outer->hasAttr(name)) continue;
      const std::optional<MeshShape> mesh = first_mesh(outer->getAttr(name));
      if (!mesh) {
        return mlir::emitError(outer->getLoc())
               << name << " needs a mesh of rows and columns, as in <[<\"mesh\" = 1x2>]>, of at most "
               << sim::kMostChips << " chips";
      }
      if (mesh->chips() > 1) set_mesh(copy, *mesh);
    }
  }
  return success();
}

LogicalResult copy_inlined(FuncOp function, ModuleOp into) {
  if (failed(expect_straight_line(function, function.getLoc()))) return failure();
  FuncOp copy = function.cloneWithoutRegions();
  into.push_back(copy);
  if (failed(take_mesh(function, copy))) return failure();
  auto builder = mlir::OpBuilder::atBlockEnd(copy.addEntryBlock());
  mlir::IRMapping arguments;
  arguments.map(function.getArguments(), copy.getArguments());
  const auto results = Inliner(function).append(function, std::move(arguments), builder, 0);
  if (failed(results)) return failure();
  mlir::func::ReturnOp::create(builder, function.front().back().getLoc(), *results);
  return success();
}

}  // namespace

Attribute attribute_of(Operation* op, StringRef name) {
  const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return properties && properties.contains(name) ? properties.get(name) : op->getAttr(name);
}

LogicalResult expect_straight_line(FuncOp function, Location used_at) {
  if (function.getBody().hasOneBlock() && isa<mlir::func::ReturnOp>(function.front().back())) return success();
  return mlir::emitError(used_at) << "@" << function.getName()
                                  << " must have a body of one block that ends in a return; branches are not supported";
}

FuncOp entry_function(ModuleOp file) {
  const SmallVector<FuncOp> functions = public_functions(file);
  return functions.empty() ? nullptr : choose_entry(file, functions);
}

mlir::OwningOpRef<ModuleOp> extract_functions(ModuleOp file, ImportMode mode) {
  const SmallVector<FuncOp> functions =
      mode == ImportMode::Model ? SmallVector<FuncOp>{entry_function(file)} : public_functions(file);
  if (functions.empty()) return nullptr;
  mlir::OwningOpRef<ModuleOp> module = ModuleOp::create(file.getLoc());
  for (const FuncOp function : functions) {
    if (!function || failed(copy_inlined(function, *module))) return nullptr;
  }
  return module;
}

}  // namespace tensim::compiler
