// Verifies the plan's attributes, and converts them to and from the kernels' structs.
#include "compiler/dialects/dialects.h"

namespace tensim::compiler::plan {

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): TableGen names the callback in its own style.

LogicalResult CoreRangeAttr::verify(EmitError error, int first_x, int first_y, int last_x, int last_y) {
  if (first_x >= 0 && first_y >= 0 && last_x >= first_x && last_y >= first_y) return success();
  return error() << "a core range goes from its top left core to its bottom right one";
}

CoreRange CoreRangeAttr::value() const { return {{getFirstX(), getFirstY()}, {getLastX(), getLastY()}}; }

CoreRangeAttr CoreRangeAttr::of(MLIRContext* context, const CoreRange& value) {
  return get(context, value.first.x, value.first.y, value.last.x, value.last.y);
}

LogicalResult ShardSpecAttr::verify(EmitError error, ArrayRef<CoreRangeAttr> grid, int64_t height, int64_t width,
                                    bool /*column_major*/) {
  if (!grid.empty() && height > 0 && width > 0) return success();
  return error() << "a shard spec needs cores, and a positive height and width";
}

kernels::ShardSpec ShardSpecAttr::value() const {
  kernels::ShardSpec shard{{}, getHeight(), getWidth(), getColumnMajor()};
  for (const CoreRangeAttr range : getGrid()) shard.grid.push_back(range.value());
  return shard;
}

ShardSpecAttr ShardSpecAttr::of(MLIRContext* context, const kernels::ShardSpec& value) {
  SmallVector<CoreRangeAttr> grid;
  for (const CoreRange& range : value.grid) grid.push_back(CoreRangeAttr::of(context, range));
  return get(context, grid, value.height, value.width, value.column_major);
}

LogicalResult MemoryConfigAttr::verify(EmitError error, kernels::BufferType /*buffer*/, kernels::MemoryLayout layout,
                                       ShardSpecAttr shard) {
  if ((layout == kernels::MemoryLayout::Interleaved) == !shard) return success();
  return error() << "a memory config has a shard spec if and only if it is sharded";
}

kernels::MemoryConfig MemoryConfigAttr::value() const {
  return {getBuffer(), getLayout(), getShard() ? std::optional(getShard().value()) : std::nullopt};
}

MemoryConfigAttr MemoryConfigAttr::of(MLIRContext* context, const kernels::MemoryConfig& value) {
  return get(context, value.buffer, value.layout, value.shard ? ShardSpecAttr::of(context, *value.shard) : nullptr);
}

LogicalResult LayoutAttr::verify(EmitError error, kernels::DataType dtype, kernels::Layout layout,
                                 MemoryConfigAttr /*memory*/) {
  if (layout == kernels::Layout::Tile || !kernels::is_block_float(dtype)) return success();
  return error() << kernels::to_string(dtype) << " exists only in tiles";
}

kernels::TensorSpec LayoutAttr::value() const { return {{}, getDtype(), getLayout(), getMemory().value()}; }

LayoutAttr LayoutAttr::of(MLIRContext* context, const kernels::TensorSpec& value) {
  return get(context, value.dtype, value.layout, MemoryConfigAttr::of(context, value.memory));
}

kernels::ComputeConfig ComputeConfigAttr::value() const {
  return {getFidelity(), getFp32DestAcc(), getPackerL1Acc(), getApproximate(), getDstFullSync()};
}

ComputeConfigAttr ComputeConfigAttr::of(MLIRContext* context, const kernels::ComputeConfig& value) {
  return get(context, value.fidelity, value.fp32_dest_acc, value.packer_l1_acc, value.approximate, value.dst_full_sync);
}

LogicalResult WindowAxisAttr::verify(EmitError error, int64_t input, int64_t kernel, int64_t stride, int64_t dilation,
                                     int64_t pad_before, int64_t pad_after) {
  if (std::min({input, kernel, stride, dilation}) > 0 && std::min(pad_before, pad_after) >= 0) return success();
  return error() << "a window's sizes must be positive, and its padding not negative";
}

kernels::WindowAxis WindowAxisAttr::value() const {
  return {getInput(), getKernel(), getStride(), getDilation(), getPadBefore(), getPadAfter()};
}

WindowAxisAttr WindowAxisAttr::of(MLIRContext* context, const kernels::WindowAxis& value) {
  return get(context, value.input, value.kernel, value.stride, value.dilation, value.pad_before, value.pad_after);
}

kernels::Activation ActivationAttr::value() const {
  return {getFunction(), getArguments() ? getArguments().asArrayRef().vec() : std::vector<double>()};
}

ActivationAttr ActivationAttr::of(MLIRContext* context, const kernels::Activation& value) {
  return get(context, value.function,
             value.arguments.empty() ? nullptr : mlir::DenseF64ArrayAttr::get(context, value.arguments));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace tensim::compiler::plan
