// The convolutions of tt-metal's benchmark. A row's time is of the Conv2d launch alone, and it gives its blocks.
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "calibration/cases.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/core/ops.h"

namespace tensim::calibration {
namespace {

using namespace kernels;

TensorSpec output_of(const Row& row, const Window& window, const sim::Board& chip) {
  TensorSpec output{{1, 1, window.output_pixels(), row.integer("out_channels")}, DataType::BFloat16};
  const int64_t height = row.integer("per_core_M") * kTileSide;
  const int64_t width = row.integer("per_core_N") * kTileSide;
  const GridSize cores{static_cast<int>(ceil_div(output.padded_width(), width)),
                       static_cast<int>(ceil_div(output.rows(), height))};
  const bool blocks = row.text("shard_layout") == "BLOCK_SHARDED";
  output.memory = {BufferType::L1, blocks ? MemoryLayout::BlockSharded : MemoryLayout::HeightSharded,
                   ShardSpec{first_cores(cores.cores(), blocks ? cores : chip.grid), height, width}};
  return output;
}

Call call_of(const Row& row, const sim::Board& chip) {
  const auto axis = [&](const char* size) {
    return WindowAxis{row.integer(size),       row.integer("kernel_size"), row.integer("stride"),
                      row.integer("dilation"), row.integer("padding"),     row.integer("padding")};
  };
  const Window window{row.integer("batch_size"), axis("input_height"), axis("input_width")};
  const DataType weights = row.text("weights_dtype") == "bfloat8_b" ? DataType::Bfp8 : DataType::BFloat16;
  std::vector<TensorSpec> inputs = {
      {{1, 1, window.input_pixels(), row.integer("in_channels")}, DataType::BFloat16, Layout::RowMajor},
      {conv_weight_shape(window, row.integer("in_channels"), row.integer("out_channels")), weights}};
  if (row.text("has_bias") == "True") inputs.push_back({{1, 1, 1, row.integer("out_channels")}, weights});
  return {Conv2d{window},
          inputs,
          {output_of(row, window, chip)},
          {.fidelity = row.text("math_fidelity") == "LoFi" ? MathFidelity::LoFi : MathFidelity::HiFi2,
           .packer_l1_acc = row.text("packer_l1_acc") == "True"}};
}

DeviceOp launch_of(const Row& row, const sim::Board& chip) {
  std::vector<DeviceOp> ops = device_ops(call_of(row, chip), chip);
  const auto op = std::ranges::find_if(ops, [](const DeviceOp& each) { return each.is<DeviceConv2d>(); });
  if (op == ops.end()) throw Error("it launches no Conv2d");
  ConvBlocks& blocks = op->as<DeviceConv2d>()->blocks;
  blocks.act_block_h = row.integer("per_core_M");
  const std::string& subblock = row.text("out_subblock");
  blocks.out_subblock_h = std::stoll(subblock);
  blocks.out_subblock_w = std::stoll(subblock.substr(subblock.find('x') + 1));
  return *op;
}

}  // namespace

Cases conv_cases(const std::string& board_name) {
  const SharedBoard chip = shared_board(board_name);
  Cases cases;
  for (const Row& row : read_table(fmt::format("single_ops/conv_{}.csv", board_name))) {
    // With an override, per_core_M is the height of a block, and the row does not give its shard's.
    if (row.integer("act_block_h_override") != 0) continue;
    const std::string label = fmt::format("{} {}x{}, {} to {} channels, {}/{}", row.text("model"),
                                          row.text("input_height"), row.text("input_width"), row.text("in_channels"),
                                          row.text("out_channels"), row.text("kernel_size"), row.text("stride"));
    try {
      cases.push_back(op_case(label, launch_of(row, *chip), chip, row.number("kernel_ns")));
    } catch (const Error& error) {
      throw Error("the convolution {} on {}: {}", label, board_name, error.what());
    }
  }
  return cases;
}

}  // namespace tensim::calibration
