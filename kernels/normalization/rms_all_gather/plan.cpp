// The shards that the fused norm takes.

#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/normalization/rms_all_gather/op.h"

namespace tensim::kernels {

Refusal refusal(const RmsAllGather& /*params*/, const Call& call) {
  const auto is_in_width_shards = [](const TensorSpec& tensor) {
    return tensor.tiled() && tensor.in_l1_shards() && tensor.memory.layout == MemoryLayout::WidthSharded;
  };
  const TensorSpec& x = call.input(RmsAllGather::Input);
  if (!is_in_width_shards(x) || !is_in_width_shards(call.outputs[0]))
    return "the input and the output must be tilized, and width-sharded in L1";
  if (x.rows() != kTileSide) return "the input must have at most 32 rows";
  if (!call.has(RmsAllGather::Weight) || call.input(RmsAllGather::Weight).tiled()) return "it needs a row-major weight";
  if (!call.has(RmsAllGather::Residual)) return nullptr;
  const TensorSpec& residual = call.input(RmsAllGather::Residual);
  return residual.shape == x.shape && residual.memory == x.memory
             ? nullptr
             : "the residual must have the input's shape and shards";
}

void expand(const RmsAllGather& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const RmsAllGather& params, const DeviceOp& /*op*/) {
  return {"RMSAllGather", to_string(params.group)};
}

std::string approximation(const RmsAllGather& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
