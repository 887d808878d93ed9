// A model as the command line names it. TTIR is read here, and Python turns the other forms into TTIR.
#pragma once

#include "runtime/run.h"

namespace tensim::runtime {

struct ModelRequest {
  std::string name;  // A TTIR, .pt2 or .onnx file, hf:ORG/NAME or zoo:NAME.
  std::optional<std::string> inputs;
  bool values = false;            // Whether `arguments` will be asked for.
  std::vector<std::string> dims;  // "NAME=N"
  std::optional<int64_t> batch;
  std::optional<int64_t> sequence;
  bool decode = false;
};

class Model {
 public:
  // Each of these throws an Error.
  explicit Model(ModelRequest request);

  [[nodiscard]] compiler::Executable compile(Simulations& simulations, const RunOptions& options,
                                             bool explaining = false) const;
  // The inputs, and the weights that the model holds.
  [[nodiscard]] std::vector<kernels::HostArray> arguments(const compiler::Executable& executable) const;

 private:
  void convert(const std::string& module);

  ModelRequest request_;
  std::optional<std::string> generated_;
  std::vector<kernels::HostArray> converted_arguments_;
};

}  // namespace tensim::runtime
