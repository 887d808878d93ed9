// The stages of import_graph, in order.
#pragma once

#include "compiler/import/import.h"

namespace tensim::compiler {

// MLIR's parser checks a registered op against one version's attributes, and drops those it does not know. So TTIR's
// ops are parsed under this unregistered prefix, and become registered ops once upgraded.
inline constexpr llvm::StringLiteral kRawPrefix = "TTIR.";

// The text, within the limits and ready for the parser. Lines keep their numbers. Throws an Error.
std::string prepare_text(StringRef rest, const std::string& name);

// Copies the functions that `mode` asks for out of their wrappers, and inlines their calls.
mlir::OwningOpRef<ModuleOp> extract_functions(ModuleOp file, ImportMode mode);

// Reports the tensors that the device cannot hold, and drops other compilers' encodings.
LogicalResult check_types(FuncOp function, ImportMode mode);
bool is_supported_type(Type type);
std::optional<std::string> fault_of(Type type);

// Replaces each raw op by a registered one, and reports every op that is unsupported or invalid.
LogicalResult upgrade_ops(FuncOp function, ImportMode mode);

// An op on its way from one version's spelling to ours.
struct Draft {
  Operation* raw = nullptr;
  std::string name;  // Without the dialect.
  SmallVector<Value> operands;
  SmallVector<Type> results;
  mlir::NamedAttrList attributes;
};

// The part of upgrade_ops that knows the versions. Fails after reporting a fault.
LogicalResult respell(Draft& draft);

}  // namespace tensim::compiler
