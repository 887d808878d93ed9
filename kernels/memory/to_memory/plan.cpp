// What a copy launches, and its names.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {
namespace {

// Reshard keeps the format, and cannot cut rows anew for another layout.
bool reshards(const OpTensors& op) {
  const TensorSpec& from = op.inputs[0];
  const TensorSpec& to = op.outputs[0];
  if (!from.in_l1_shards() || !to.in_l1_shards() || from.dtype != to.dtype) return false;
  return from.tiled() || from.memory.layout == to.memory.layout || from.memory.shard->width == to.memory.shard->width;
}

}  // namespace

Refusal refusal(const ToMemory& params, const Call& call) {
  const TensorSpec& from = call.inputs[0];
  const TensorSpec& to = call.outputs[0];
  if (!params.clones) return nullptr;
  if (from.dtype != to.dtype && !from.tiled()) return "a clone changes the format only of tiles";
  return (from.sharded() || to.sharded()) && from.memory != to.memory ? "a clone cannot change a tensor's shards"
                                                                      : nullptr;
}

// Shards that Reshard cannot take go by way of DRAM.
void expand(const ToMemory& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  if (params.clones || !input.in_l1_shards() || !expansion.output().in_l1_shards() || reshards(expansion.call())) {
    expansion.launch(params);
    return;
  }
  const TensorSpec between = expansion.launch(params, {input}, with_memory(expansion.output(), {}));
  expansion.launch(params, {between}, expansion.output());
}

Description describe(const ToMemory& params, const DeviceOp& op) {
  const bool from_shards = op.inputs[0].in_l1_shards();
  const bool to_shards = op.outputs[0].in_l1_shards();
  const CheckedOn checked = op.inputs[0].tiled() ? CheckedOn::Both : CheckedOn::Blackhole;
  if (params.clones) {
    return {"Clone",
            "",
            op.inputs[0].tiled() && !from_shards ? CheckedOn::Both : CheckedOn::Neither,
            {"read_kernel", "write_kernel", "compute_kernel", "read_kernel_rm", "write_kernel_rm",
             "read_kernel_sharded", "write_kernel_sharded", "read_kernel_rm_sharded", "write_kernel_rm_sharded"}};
  }
  if (from_shards && to_shards) {
    return {"Reshard",
            "",
            checked,
            {"reshard_reader", "reshard_reader_diff_width", "reshard_same_width_reader", "reshard_same_height_reader"}};
  }
  if (to_shards) {
    return {"InterleavedToSharded",
            "",
            checked,
            {"reader_unary_sharded_blocks_interleaved_start_id",
             "reader_unary_stick_layout_sharded_blocks_interleaved_start_id", "eltwise_copy", "writer_unary_sharded"}};
  }
  if (from_shards) {
    return {"ShardedToInterleaved",
            "",
            CheckedOn::Both,
            {"reader_unary_sharded", "eltwise_copy", "writer_unary_sharded_blocks_interleaved_start_id",
             "writer_unary_stick_layout_sharded_blocks_interleaved_start_id"}};
  }
  return {"Copy",
          "",
          checked,
          {"reader_unary_start_id", "writer_unary_start_id", "reader_unary_interleaved_start_id",
           "writer_unary_interleaved_start_id", "eltwise_copy", "reader_unary_stick_start_id",
           "writer_unary_stick_start_id", "reader_unary_stick_layout_interleaved_start_id",
           "writer_unary_stick_layout_interleaved_start_id", "redistribute_pages_row_major_reader",
           "redistribute_pages_row_major_writer"}};
}

std::string approximation(const ToMemory& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
