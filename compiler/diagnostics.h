// Gathers the errors that MLIR and the passes report, since nothing may be thrown through LLVM's frames.
#pragma once

#include <llvm/ADT/MapVector.h>

#include <map>
#include <string>

#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

class Diagnostics {
 public:
  explicit Diagnostics(MLIRContext& context);

  // Throws one Error with a line for each fault so far, if there is any. Repeats of a fault share a line.
  void throw_if_any() const;

 private:
  llvm::MapVector<std::string, SmallVector<Location>, std::map<std::string, unsigned>> faults_;
  mlir::ScopedDiagnosticHandler handler_;
};

}  // namespace tensim::compiler
