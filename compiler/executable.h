// The compiler's product: TTNN calls in order, each with the device ops that it launches. Holds no MLIR.
#pragma once

#include <string>
#include <vector>

#include "compiler/decisions.h"
#include "kernels/values/mesh_values.h"

namespace tensim::compiler {

enum class TensorRole : uint8_t {
  Input,         // Comes from the host for each iteration.
  State,         // An argument that is updated in place and stays on the device, such as a KV cache.
  Parameter,     // Uploaded once.
  Constant,      // Made by the graph, or prepared once from parameters.
  Intermediate,  // Made in each iteration.
};

struct Tensor {
  kernels::TensorSpec spec;
  TensorRole role = TensorRole::Intermediate;
  std::string name;
};

using TensorId = size_t;  // An index into Executable::tensors.

struct Step {
  std::string ttnn_op;  // "ttnn.conv2d"
  Source source;
  kernels::Call call;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::vector<kernels::DeviceOp> device_ops;  // Empty for a view.
  std::string id;             // By which an override names it. A copy has that of the op that it serves.
  std::string approximation;  // In what way the call is timed as something else, if it is.
};

// Work that would be done on the host. It is named in the report, and not timed.
struct HostOp {
  std::string ttnn_op;
  Source source;
};

// Any TTNN call, on the host or the device, as the values need it.
struct Instruction {
  std::string ttnn_op;
  Source source;
  kernels::Computation computation;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  bool evaluated_once = false;
};

// An argument or a result as the graph has it. The device may hold it in another format and shape.
struct Declared {
  kernels::HostType type = kernels::HostType::Float32;
  kernels::Shape shape;
  kernels::Sharding sharding = kernels::kReplicated;  // The host splits and joins it. A Tensor is one chip's part.
};

// The TTIR that a model was compiled from.
struct GraphText {
  std::string name;  // Its file's, or for a generated one its model's.
  std::string text;
  bool generated = false;  // By an importer, so its ops are placed in the model's own source and not in this text.
};

// The model's MLIR at one stage, without its large constants.
struct StageText {
  std::string name;
  std::string text;
};

// Who chose the calls, their memories and their configs.
BOOST_DEFINE_FIXED_ENUM_CLASS(PlanAuthor, uint8_t, Tensim, Vendor, Script, DeviceProfile)

struct Executable {
  std::string name;
  PlanAuthor author = PlanAuthor::Tensim;
  bool captures_trace = false;  // It replays its steps, whatever the options say.
  MeshShape mesh;               // Each of its chips runs every step.
  std::vector<Tensor> tensors;
  std::vector<TensorId> arguments;
  std::vector<TensorId> results;
  std::vector<Declared> declared_arguments;
  std::vector<Declared> declared_results;
  bool had_wide_integers = false;  // Some integers had 64 bits, so none may overflow.
  std::vector<Instruction> instructions;
  std::vector<Step> setup_steps;  // What the device evaluates once, before the first iteration.
  std::vector<Step> steps;        // One steady-state iteration.
  std::vector<HostOp> setup_host_ops;
  std::vector<HostOp> host_ops;
  int64_t ops_evaluated_once = 0;  // What depends only on parameters and constants.
  int64_t batch = 0;               // Samples in an iteration, or 0 where the inputs do not say.
  Bytes dram_peak;                 // Resident tensors and the most intermediates alive at once.
  Bytes dram_weights;              // The parameters and constants within that peak.
  Bytes dram_state;                // The caches within it. The rest is activations.
  int64_t chunks = 1;              // How many times a prefill runs the steps, each time on the next part of its prompt.
  // Of the first new token in its cache, from 0. It decides how much attention reads, and may change after compiling.
  std::optional<int64_t> position;
  std::optional<int64_t> max_positions;  // The longest context that the model takes.
  std::vector<std::string> notes;        // What was assumed of the model as a whole, in sentences for the report.
  Decisions decisions;
  std::optional<GraphText> graph;  // Without its large constants. Unset if it is still too large to keep.
  std::vector<StageText> stages;   // Empty unless it is for export.
};

// Samples are counted by the first result that leads with the same dimension as an input.
int64_t batch_of(const Executable& executable);

}  // namespace tensim::compiler
