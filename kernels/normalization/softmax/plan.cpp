// Which of the kernels of softmax TTNN launches.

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
  constexpr size_t kMostForAttention = 4;
  Softmax launched = params;
  launched.general = params.dim + 1 < std::ssize(inputs[0].shape) || inputs[0].shape.size() > kMostForAttention;
  launched.by_pages = !std::exchange(launched.in_shards, false);
  if (launched.general && expansion.call().has(Softmax::Mask))
    throw Error("a softmax takes a mask only along the last of at most four dimensions");
  expansion.deliver(expansion.launch(launched, inputs, with_layout(expansion.output(), Layout::Tile)));
}

Description describe(const Softmax& params, const DeviceOp& op) {
  // clang-format off
  if (params.general) {
    return {"Softmax", "", CheckedOn::Neither, {
        "moreh_softmax_w", "reader_moreh_softmax_w", "writer_moreh_softmax_w",
        "moreh_softmax_h", "reader_moreh_softmax_h", "writer_moreh_softmax_h",
        "moreh_softmax_w_large", "reader_moreh_softmax_w_large", "writer_moreh_softmax_w_large",
        "moreh_softmax_h_large", "reader_moreh_softmax_h_large", "writer_moreh_softmax_h_large",
        "moreh_softmax_c_large", "reader_moreh_softmax_c_large", "writer_moreh_softmax_c_large"}};
  }
  const bool is_plain = !op.has(Softmax::Mask) && !op.input(Softmax::Input).sharded();
  return {"Softmax", "", is_plain ? CheckedOn::Both : CheckedOn::Neither, {
      "softmax", "softmax_large_tensor", "softmax_sharded", "reader_unary_interleaved_sm",
      "reader_unary_interleaved_sm_large_tensor", "reader_unary_sharded_sm", "reader_unary_sharded_sm_rm_mask",
      "reader_unary_sharded_sm_causal_mask_hw_dims", "writer_unary_interleaved_start_id_blocked_sm"}};
  // clang-format on
}

std::string approximation(const Softmax& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
