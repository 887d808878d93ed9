// The compiler's entry point: a TTIR file in, an Executable out.
#pragma once

#include <filesystem>
#include <optional>

#include "compiler/executable.h"
#include "sim/board.h"

namespace tensim::compiler {

struct CompileOptions {
  bool const_eval = true;
  std::optional<kernels::DataType> weight_dtype;  // Bfp8 or Bfp4. Unset: as the graph says.
  std::optional<kernels::MathFidelity> fidelity;  // Unset: HiFi3 on Wormhole, HiFi4 on Blackhole.
  bool fp32_dest_acc = true;
};

// Throws an Error that lists every fault found, each with its place in the file.
Executable compile(const std::filesystem::path& model, const sim::Board& board, const CompileOptions& options);

// The same for TTIR that an importer has written. Its faults are placed in the model's own source.
Executable compile_generated(const std::string& name, const std::string& text, const sim::Board& board,
                             const CompileOptions& options);

}  // namespace tensim::compiler
