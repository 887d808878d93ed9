// The fixed text around a generated program's two functions. codegen.cpp fills in each @name@.
#pragma once

#include <string_view>
#include <vector>

namespace tensim::compiler::codegen {

struct Frame {
  struct Part {
    std::string_view name;
    std::string_view text;
  };
  std::vector<Part> files;
  // A function that only some programs need, by how a call of it starts.
  std::vector<Part> helpers;
  // How `main` runs the iteration that counts.
  std::string_view plain_iteration;
  std::string_view traced_iteration;
  // More blanks, of which these two give the same.
  std::vector<Part> for_one_chip;
  std::vector<Part> for_mesh;
};

Frame python_frame();
Frame cpp_frame();

}  // namespace tensim::compiler::codegen
