// Reads TTIR from any version of Tenstorrent's compiler, and gives verified ops of this project's one version.
#pragma once

#include <filesystem>

#include "compiler/dialects/mlir.h"
#include "compiler/executable.h"

namespace tensim::compiler {

enum class ImportMode : uint8_t {
  Model,  // The entry function alone, which must be all TTIR.
  Tool,   // Every public function, at any stage of the pipeline.
};

// Throws an Error for a file that cannot be read.
GraphText read_graph(const std::filesystem::path& path);

// The result holds only functions, each of one block and without calls. Null if faults were reported to the context.
// Throws an Error for text past the limits.
mlir::OwningOpRef<ModuleOp> import_graph(const GraphText& graph, MLIRContext& context, ImportMode mode);

// The text without the contents of its large constants, which may be weights. Lines keep their numbers.
std::string without_large_constants(StringRef text);

}  // namespace tensim::compiler
