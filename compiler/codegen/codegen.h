// Writes an Executable as a program for real TTNN. docs/silicon.md describes the folder.
#pragma once

#include "compiler/executable.h"
#include "compiler/options.h"
#include "sim/board/board.h"

namespace tensim::compiler {

enum class Language : uint8_t { Python, Cpp };

struct CodegenOptions {
  Language language = Language::Python;
  bool traced = false;
  bool with_tensors = false;  // Otherwise every argument is ones.
};

// Each text file has this near its top.
inline constexpr std::string_view kGeneratedMark = "Written by tensim";
// Marks, for the device profiler, where the iteration to be measured starts.
inline constexpr std::string_view kIterationSignpost = "iteration";

struct GeneratedProgram {
  struct Text {
    std::string name;
    std::string contents;
    bool executable = false;
  };
  // An npy file that the program reads. It is an argument, or what an instruction without inputs makes.
  struct TensorFile {
    std::string name;
    TensorId tensor = 0;
  };
  std::vector<Text> texts;
  std::vector<TensorFile> tensors;
};

// Throws an Error that lists each op which TTNN cannot run, or cannot trace.
GeneratedProgram generate(const Executable& executable, const sim::Board& board, const CodegenOptions& options);

}  // namespace tensim::compiler
