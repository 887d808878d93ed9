// Reads TTIR from any version of Tenstorrent's compiler, and gives verified ops of this project's one version.
#pragma once

#include <filesystem>

#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

enum class ImportMode : uint8_t {
  Model,  // The entry function alone, which must be all TTIR.
  Tool,   // Every public function, at any stage of the pipeline.
};

// The result holds only functions, each of one block and without calls. Null if faults were reported to the context.
// Throws an Error for a file that cannot be read.
mlir::OwningOpRef<ModuleOp> import_file(const std::filesystem::path& path, MLIRContext& context, ImportMode mode);

// The same for a model's text that an importer has written. Its ops keep only the locations that it gave them.
mlir::OwningOpRef<ModuleOp> import_generated(const std::string& name, const std::string& text, MLIRContext& context);

}  // namespace tensim::compiler
