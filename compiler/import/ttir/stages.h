// The stages of import_graph, in order.
#pragma once

#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/import.h"

namespace tensim::compiler {

// MLIR's parser checks a registered op against one version's attributes, and drops those it does not know. So TTIR's
// ops are parsed under this unregistered prefix, and become registered ops once upgraded.
inline constexpr llvm::StringLiteral kRawPrefix = "TTIR.";

// Whether it has an op of TTIR, and not just the dialect's name in a comment or a string.
bool has_ttir_ops(StringRef text);

// The text, within the limits and ready for the parser. Lines keep their numbers. Throws an Error.
std::string prepare_text(StringRef rest, const std::string& name);

// Copies the functions that `mode` asks for out of their wrappers, and inlines their calls.
mlir::OwningOpRef<ModuleOp> extract_functions(ModuleOp file, ImportMode mode);

// From the attribute in any version's spelling, or from its enumerator as a string. Unset for anything else.
std::optional<ttcore::ArgumentType> argument_type_in(Attribute mark);
// Gives each argument's mark our spelling.
LogicalResult upgrade_argument_types(FuncOp function);

// Reports the tensors that the device cannot hold, and drops other compilers' encodings.
LogicalResult check_types(FuncOp function, ImportMode mode);
bool is_supported_type(Type type);
std::optional<std::string> fault_of(Type type);

// Replaces each raw op by a registered one, and reports every op that is unsupported or invalid.
LogicalResult upgrade_ops(FuncOp function, ImportMode mode);

// Replaces the ops that no pass knows, such as conv3d, by those that they do.
LogicalResult expand_ops(FuncOp function);

}  // namespace tensim::compiler
