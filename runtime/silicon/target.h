// Where a compiled model's values are computed, and whether it is also written as a program for TTNN.
#pragma once

#include <filesystem>

#include "compiler/codegen/codegen.h"

namespace tensim::runtime {

struct ExportOptions {
  std::filesystem::path folder;
  compiler::Language language = compiler::Language::Python;
  bool with_tensors = false;
};

struct Target {
  bool is_silicon = false;
  std::optional<ExportOptions> exported;
};

}  // namespace tensim::runtime
