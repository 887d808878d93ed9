// TTNN's enumerators and config objects, as code. Each distinct config is defined once, at the top of the program.
#pragma once

#include <map>

#include "compiler/codegen/code.h"
#include "kernels/core/activation.h"
#include "kernels/values/mesh_values.h"

namespace tensim::compiler::codegen {

Code dtype(kernels::DataType type);
Code layout(kernels::Layout layout);
Code sharding(kernels::MemoryLayout layout);
// For each axis of the mesh, the dimension that it splits or -1.
Code sharding_code(kernels::Sharding dims);
Code grid_size(GridSize grid);
Code activation(const kernels::Activation& activation);

class Configs {
 public:
  // Each gives the name of its constant.
  Code memory(const kernels::MemoryConfig& memory);
  Code cores(const kernels::ShardSpec& shards);
  Code compute(const kernels::ComputeConfig& config);
  Code named(const std::string& stem, const Code& value);

  // As statements, in the order of their first use.
  [[nodiscard]] const std::vector<Code>& definitions() const { return definitions_; }

 private:
  std::map<std::string, std::string> names_;  // By their Python.
  std::map<std::string, int> counts_;
  std::vector<Code> definitions_;
};

}  // namespace tensim::compiler::codegen
