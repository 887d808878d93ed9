// What a user asks of the compiler.
#pragma once

#include "kernels/core/choices.h"
#include "kernels/matmul/config.h"

namespace tensim::compiler {

// Pins some choices of the ops that it matches. What is unset stays the compiler's choice.
struct Override {
  std::string match;                          // A pattern for an op's id, module path or location.
  std::optional<kernels::BufferType> memory;  // Of the output, as is the sharding.
  std::optional<kernels::MemoryLayout> sharding;
  std::optional<GridSize> grid;
  std::optional<kernels::MatmulVariant> variant;
  std::vector<kernels::Setting> config;
  std::optional<kernels::DataType> dtype;
  std::optional<kernels::DataType> weight_dtype;
  std::optional<kernels::MathFidelity> fidelity;
  std::optional<bool> fp32_dest_acc;
  std::string kernel_file;
  std::optional<kernels::DeviceOp> kernel;  // A user's own, from that file, which is timed in place of the ops.

  [[nodiscard]] bool pins_placement() const { return memory || sharding || grid || variant || !config.empty(); }
  void unpin_placement() {
    memory.reset();
    sharding.reset();
    grid.reset();
    variant.reset();
    config.clear();
  }
};

struct CompileOptions {
  bool const_eval = true;
  std::optional<kernels::DataType> weight_dtype;  // Bfp8 or Bfp4. Unset: as `dtype` or the graph says.
  std::optional<kernels::MathFidelity> fidelity;  // Unset: HiFi3 on Wormhole, HiFi4 on Blackhole.
  bool fp32_dest_acc = true;
  int level = 0;
  std::optional<kernels::DataType> dtype;  // BFloat16, Bfp8 or Bfp4, for weights and activations alike.
  std::vector<std::string> disabled_fusions;
  std::vector<Override> overrides;  // Where several match an op, the later ones win.
  std::optional<MeshShape> mesh;    // For a graph without its own: rows split the batch, and columns the weights.
  bool rings = true;                // Collectives go both ways round where an axis of the mesh closes.
  bool ttnn_fidelity = false;       // Each op has the fidelity that TTNN gives it when asked for none.
  std::optional<kernels::DataType> kv_dtype;  // Of the caches that attention keeps. Unset: as the graph says.
  double expert_skew = 1;  // How many times its even share of the tokens the most popular expert gets.

  [[nodiscard]] std::optional<kernels::DataType> block_format() const {
    return dtype == kernels::DataType::BFloat16 ? std::nullopt : dtype;
  }
};

// What a user may ask for: each fidelity, and "ttnn_default". The second throws an Error for any other word.
std::vector<std::string> fidelity_choices();
void set_fidelity(CompileOptions& options, const std::string& choice);

// The names that `disabled_fusions` takes, beside "all".
std::vector<std::string> fusion_names();

}  // namespace tensim::compiler
