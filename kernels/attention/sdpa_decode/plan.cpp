// What attention for decode launches.

#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/attention/sdpa_decode/split.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const SdpaDecode& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const SdpaDecode& params, Expansion& expansion) {
  Call call = expansion.call();
  call.inputs.at(2) = first_columns(call.input(SdpaDecode::Value), expansion.output().dim(-1));
  DeviceOp op(call, with_config_that_runs(params, call, expansion.board()));
  if (params.causal && !params.position)
    expansion.approximate("the position is not known, so the cache is taken as full");
  // Positions that the host has are arguments of the kernels.
  if (params.position) {
    std::vector<std::optional<TensorSpec>> operands;
    for (const auto name : {SdpaDecode::Query, SdpaDecode::Key, SdpaDecode::Value, SdpaDecode::Mask,
                            SdpaDecode::Positions, SdpaDecode::PageTable, SdpaDecode::Sink}) {
      operands.push_back(name != SdpaDecode::Positions && call.has(name) ? std::optional(call.input(name))
                                                                         : std::nullopt);
    }
    op.set_inputs(operands);
  }
  expansion.launch(op);
}

Description describe(const SdpaDecode& /*params*/, const DeviceOp& /*op*/) {
  return {"SdpaDecode", "", CheckedOn::Both, {"reader_decode_all", "sdpa_flash_decode", "writer_decode_all"}};
}

std::string approximation(const SdpaDecode& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
