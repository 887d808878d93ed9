// What the tests of compile() share: a graph in a temporary file, and ways to look at the result.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

#include "base/error.h"
#include "compiler/compile.h"

namespace tensim::compiler {

class ModelFile {
 public:
  explicit ModelFile(const std::string& text)
      : folder_(std::filesystem::temp_directory_path() / fmt::format("tensim_compiler_test_{}", getpid())) {
    std::filesystem::create_directory(folder_);
    std::ofstream(path(), std::ios::binary) << text;
  }
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;
  ~ModelFile() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "model.mlir"; }

 private:
  std::filesystem::path folder_;
};

// In `text`, $input and $parameter stand for those argument attributes.
inline Executable compile_text(std::string text, const CompileOptions& options = {}) {
  for (const std::string role : {"input", "parameter"}) {
    for (size_t at = 0; (at = text.find('$' + role)) != std::string::npos;) {
      text.replace(at, role.size() + 1, "ttcore.argument_type = #ttcore.argument_type<" + role + ">");
    }
  }
  return compile(ModelFile(text).path(), sim::load_board("n150"), options);
}

template <typename Compile>
std::string error_from(Compile compile) {
  try {
    compile();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

// Of steps, or of host ops.
template <typename Calls>
std::vector<std::string> names_of(const Calls& calls) {
  std::vector<std::string> names;
  names.reserve(calls.size());
  for (const auto& call : calls) names.push_back(call.ttnn_op);
  return names;
}

}  // namespace tensim::compiler
