// Rows of convolutions.

#include "kernels/conv/conv2d/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_conv2d(Row& row) {
  row.keep_inputs(row["has_bias"].flag(row.op.inputs.size() > 2) ? 3 : 2);
  shard_input_by_window(row);
  const Attribute sizes = row["block_config"];
  ConvBlocks blocks{.act_block_h = sizes["act_block_h_ntiles"].positive(),
                    .act_block_w = sizes["act_block_w_ntiles"].positive(),
                    .out_subblock_h = sizes["out_subblock_h_ntiles"].positive(),
                    .out_subblock_w = sizes["out_subblock_w_ntiles"].positive(),
                    .act_double_buffer = row["enable_act_double_buffer"].flag(),
                    .weights_double_buffer = row["enable_weights_double_buffer"].flag(),
                    .full_inner_dim = row["full_inner_dim"].flag(),
                    .activation_reuse = row["enable_activation_reuse"].flag() &&
                                        row.input().memory.layout == MemoryLayout::HeightSharded};
  if (const Attribute split = row.attributes.any({"force_split_reader", "enable_split_reader"}))
    blocks.split_reader = split.flag();

  DeviceConv2d conv{read_window_for_output(row), row["groups"].positive(1), read_activation(row["activation"]), blocks};
  conv.tables_in_dram = row["config_tensors_in_dram"].flag();
  // Releases that name the compute config after a chip are older than Blackhole's fast tilize.
  const Attribute compute = row["compute_kernel_config"];
  conv.fast_tilize = compute.contains("ComputeKernelConfig") && !compute.contains("WormholeComputeKernelConfig");
  const bool is_line = conv.window.height.input == 1 && conv.window.height.kernel == 1;
  conv.depthwise_1d = row.record.kernel_sources.empty()
                          ? is_line && conv.groups > 1 && conv.groups == row.output().dim(-1) &&
                                row.op.inputs.size() == 2 && row.input().memory.layout == MemoryLayout::HeightSharded
                          : row.ran_kernel("compute_depthwise_conv1d");
  if (row["fuse_relu"].flag()) conv.activation = {UnaryFunction::Relu};
  row.op.params = conv;
}

}  // namespace

std::vector<RowReader> row_readers(const DeviceConv2d& /*op*/) {
  return {{{"Conv2d", "OptimizedConvNew"}, read_conv2d}};
}

}  // namespace tensim::runtime
