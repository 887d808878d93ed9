// The kernels work along the last dimension, so another one changes places with it.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/normalization/softmax/op.h"

namespace tensim::kernels {

Refusal refusal(const Softmax& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const Softmax& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  std::vector<TensorSpec> inputs = expansion.call().inputs;
  inputs[0] = expansion.to_layout(inputs[0], Layout::Tile);
  Softmax along_last = params;
  along_last.dim = std::max(static_cast<int>(inputs[0].shape.size()) - 1, 0);
  const bool swaps = params.dim != along_last.dim;
  if (swaps) inputs[0] = expansion.swap_dims(inputs[0], params.dim, along_last.dim);
  const TensorSpec result =
      expansion.launch(along_last, inputs, with_shape(with_layout(expansion.output(), Layout::Tile), inputs[0].shape));
  expansion.deliver(swaps ? expansion.swap_dims(result, params.dim, along_last.dim) : result);
}

Description describe(const Softmax& /*params*/, const DeviceOp& op) {
  return {"Softmax", "",
          !op.has(Softmax::Mask) && !op.input(Softmax::Input).sharded() ? CheckedOn::Both : CheckedOn::Neither};
}

std::string approximation(const Softmax& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
