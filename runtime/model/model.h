// A model as the command line names it. TTIR and the vendor's plans are read here, and Python turns the other forms
// into TTIR.
#pragma once

#include "compiler/import/ttnn/vendor_plan.h"
#include "compiler/outline.h"
#include "runtime/model/compiled_program.h"

namespace tensim::runtime {

struct ModelRequest {
  std::string name;  // A TTIR, TTNN IR, StableHLO, .pt2 or .onnx file, hf:ORG/NAME or zoo:NAME.
  std::optional<std::string> inputs;
  bool values = false;            // Whether `arguments` will be asked for.
  std::vector<std::string> dims;  // "NAME=N"
  std::optional<int64_t> batch;
  std::optional<int64_t> sequence;
  bool decode = false;
  std::optional<int64_t> decode_position;  // For a vendor's plan.
};

class Model {
 public:
  // Each of these throws an Error.
  explicit Model(ModelRequest request);

  [[nodiscard]] const std::string& name() const { return request_.name; }
  // Whether --batch is known to set its size.
  [[nodiscard]] bool takes_batch() const;
  // Null unless Tenstorrent's compiler made it. Such a plan is not compiled again, and takes no compile option.
  [[nodiscard]] const compiler::VendorPlan* vendor_plan() const { return plan_ ? &*plan_ : nullptr; }

  [[nodiscard]] compiler::Executable compile(Simulations& simulations, const RunOptions& options,
                                             bool explaining = false) const;
  // For a model of one graph.
  [[nodiscard]] compiler::Footprint footprint(const sim::Board& board, const compiler::CompileOptions& options) const;
  [[nodiscard]] bool has_values() const { return request_.values; }
  // The inputs, and the weights that the model holds.
  [[nodiscard]] std::vector<kernels::HostArray> arguments(const compiler::Executable& executable) const;
  // As TTIR. Throws an Error if it was read as that, or is several graphs.
  [[nodiscard]] const std::string& imported_text() const;

  // A model whose loops or branches the host runs has no one Executable to evaluate. This runs it, and sets `path` to
  // what its graphs did.
  [[nodiscard]] bool has_host_flow() const { return flow_.has_value(); }
  std::vector<kernels::HostArray> follow(std::span<const kernels::HostArray> arguments, Simulations& simulations,
                                         const RunOptions& options, compiler::Executable& path) const;

 private:
  std::string convert(const std::string& module);

  ModelRequest request_;
  std::optional<compiler::GraphText> generated_;
  std::optional<compiler::VendorPlan> plan_;
  std::optional<compiler::HostProgram> flow_;
  std::optional<std::vector<kernels::HostArray>> converted_arguments_;
};

}  // namespace tensim::runtime
