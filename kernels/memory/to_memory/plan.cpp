// The one launch of a copy, and its names.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/memory/to_memory/op.h"

namespace tensim::kernels {

Refusal refusal(const ToMemory& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const ToMemory& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const ToMemory& /*params*/, const DeviceOp& op) {
  const bool from_shards = op.inputs[0].in_l1_shards();
  const bool to_shards = op.outputs[0].in_l1_shards();
  if (from_shards && to_shards) return {"Reshard", "", CheckedOn::Blackhole};
  return {to_shards     ? "InterleavedToSharded"
          : from_shards ? "ShardedToInterleaved"
                        : "Copy",
          "", op.inputs[0].tiled() ? CheckedOn::Both : CheckedOn::Blackhole};
}

std::string approximation(const ToMemory& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
