// The stages of import_graph, in order.
#pragma once

#include <variant>

#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/import.h"

namespace tensim::compiler {

// MLIR's parser checks a registered op against one version's attributes, and drops those it does not know. So TTIR's
// ops are parsed under this unregistered prefix, and become registered ops once upgraded.
inline constexpr llvm::StringLiteral kRawPrefix = "TTIR.";

inline constexpr int kDeepestCall = 64;
inline constexpr size_t kMostOps = 500'000;

// Whether it has an op of the dialect, and not just its name in a comment or a string.
bool has_ops_of(StringRef dialect, StringRef text);

// The text, within the limits and ready for the parser. Lines keep their numbers. Throws an Error.
std::string prepare_text(StringRef rest, const std::string& name);

// What each #name and !name stands for. MLIR leaves them as they are within an attribute that it keeps as text.
using Aliases = llvm::StringMap<std::variant<Attribute, Type>>;
// Null if faults were reported to the context. Throws an Error for text past the limits.
mlir::OwningOpRef<ModuleOp> parse_file(const GraphText& graph, MLIRContext& context, Aliases* aliases = nullptr);

// Of any op, whether or not a dialect here declares it. Null if it is absent.
Attribute attribute_of(Operation* op, StringRef name);
// The model. Null if a fault was reported.
FuncOp entry_function(ModuleOp file);
LogicalResult expect_straight_line(FuncOp function, Location used_at);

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
