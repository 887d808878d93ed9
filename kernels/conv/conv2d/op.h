// Convolution, plain or transposed.
#pragma once

#include <memory>

#include "kernels/conv/slicing.h"
#include "kernels/conv/window.h"
#include "kernels/core/activation.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// Sizes are in tiles.
struct ConvBlocks {
  int64_t act_block_h = 1;
  int64_t act_block_w = 1;
  int64_t out_subblock_h = 1;
  int64_t out_subblock_w = 1;
  bool act_double_buffer = false;
  bool weights_double_buffer = false;
  bool full_inner_dim = false;
  std::optional<bool> split_reader;  // Unset: as TTNN chooses.
  bool activation_reuse = false;
  bool operator==(const ConvBlocks&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConvBlocks, (),
                      (act_block_h, act_block_w, out_subblock_h, out_subblock_w, act_double_buffer,
                       weights_double_buffer, full_inner_dim, split_reader, activation_reuse))

// What the optimizer sets in the config. Without slices, the sharding is that of the call's output.
struct ConvTuning {
  int64_t act_block_h = 1;     // In tiles.
  int64_t buffers = 1;         // For activations and for weights: 1 or 2.
  int64_t full_inner_dim = 0;  // 1: in block shards, a block is the whole window and not one row of it.
  Slicing slicing;
  MemoryLayout slice_layout = MemoryLayout::Interleaved;
  bool operator==(const ConvTuning&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConvTuning, (), (act_block_h, buffers, full_inner_dim, slicing, slice_layout))

// TTNN's Conv2dConfig and slice config, with their defaults.
struct ConvOptions {
  int64_t act_block_h = 0;  // In tiles. 0: a core's whole share.
  int64_t act_block_w_div = 1;
  bool act_double_buffer = false;
  bool weights_double_buffer = false;
  bool full_inner_dim = false;
  bool activation_reuse = false;
  std::optional<bool> split_reader;
  std::optional<MemoryLayout> scheme;
  bool column_major = false;
  bool reshards = false;  // Also an image whose shards would do.
  std::vector<CoreRange> cores;
  bool input_on_cores = false;
  bool output_on_cores = false;
  bool frees_input = false;
  bool moves_halo = true;
  bool tables_in_dram = false;
  std::optional<bool> folds;
  std::optional<Slicing> slicing;
  Layout output_layout = Layout::Tile;
  bool operator==(const ConvOptions&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConvOptions, (),
                      (act_block_h, act_block_w_div, act_double_buffer, weights_double_buffer, full_inner_dim,
                       activation_reuse, split_reader, scheme, column_major, reshards, cores, input_on_cores,
                       output_on_cores, frees_input, moves_halo, tables_in_dram, folds, slicing, output_layout))

// The image is a Halo's output.
struct DeviceConv2d {
  TENSIM_OP_WITH_OPERANDS(Image, Weight, Bias);
  static constexpr Traits kTraits{
      .role = Role::DeviceOp, .fidelity = UsualFidelity::HiFi4, .least_time = LeastTime::Own};

  Window window;
  int64_t groups = 1;
  std::optional<Activation> activation;
  ConvBlocks blocks;
  bool depthwise_1d = false;
  bool tables_in_dram = false;
  bool fast_tilize = false;  // On Blackhole too, where releases before 2026 had none.
  bool operator==(const DeviceConv2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(DeviceConv2d, (), (window, groups, activation, blocks, depthwise_1d, tables_in_dram, fast_tilize))

// The weights are as from conv_weight_shape, and the bias is [1, 1, 1, C out].
// A transposed convolution is the stride-1 convolution of its zero-stuffed input, which `window` then describes.
struct Conv2d {
  TENSIM_OP_WITH_OPERANDS(Image, Weight, Bias);
  using Launched = DeviceConv2d;
  static constexpr Traits kTraits{.role = Role::Call,
                                  .integers = Integers::None,
                                  .placement = Placement::Own,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .has_program_config = true,
                                  .has_weights = true,
                                  .is_product = true};

  Window window;
  int64_t groups = 1;
  std::optional<Activation> activation;
  std::optional<ConvTuning> tuning;
  Shape spacing = {1, 1};              // A transposed convolution's stride.
  std::optional<ConvOptions> options;  // A script's, in place of the tuning.

  [[nodiscard]] bool is_transposed() const { return spacing != Shape{1, 1}; }
  bool operator==(const Conv2d&) const = default;
};
BOOST_DESCRIBE_STRUCT(Conv2d, (), (window, groups, activation, tuning, spacing, options))

struct Invocation;
struct PrepareConvWeights;
struct Site;
struct TensorHandle;
using TensorRef = std::shared_ptr<TensorHandle>;

// TTNN prepares a convolution's weights and bias for the call that will use them.
Invocation weights_preparation(const Site& conv, const PrepareConvWeights& how, const TensorRef& host_weights);
Invocation bias_preparation(const Site& conv, const TensorRef& host_bias, DataType format);

}  // namespace tensim::kernels
