// The two functions of a generated program: `prepare`, which runs once, and `forward`.
#pragma once

#include "compiler/codegen/codegen.h"
#include "compiler/codegen/configs.h"

namespace tensim::compiler::codegen {

struct Body {
  Configs configs;
  // Statements. The rest are expressions.
  std::vector<Code> prepare;
  std::vector<Code> forward;
  // For each input and each piece of state: its name in `forward`, its tensor on the host and its place on the device.
  std::vector<Code> parameters;
  std::vector<Code> host_inputs;
  std::vector<Code> input_memories;
  std::vector<GeneratedProgram::TensorFile> files;
};

// Throws an Error that lists each op which TTNN cannot run, or cannot trace.
Body write_body(const Executable& executable, const sim::Board& board, const CodegenOptions& options);

}  // namespace tensim::compiler::codegen
