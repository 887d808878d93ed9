// The shapes and layouts that a group norm takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/normalization/group_norm/op.h"

namespace tensim::kernels {

Shape group_norm_shape(const std::vector<ShapeRef>& operands, int64_t groups, int64_t channel_dim) {
  const ShapeRef shape = operands[0];
  const int along = axis_of(shape, channel_dim);
  if (along == 0) throw Error("needs the batch as its first dimension, and the channels after it");
  if (groups < 1 || shape[along] % groups != 0)
    throw Error("cannot divide {} channels into {} groups", shape[along], groups);
  expect_one_each(operands, shape[along]);
  return copy_of(shape);
}

Refusal refusal(const GroupNorm& /*params*/, const Call& call) {
  const auto first = call.has(GroupNorm::Weight) ? GroupNorm::Weight : GroupNorm::Bias;
  return call.has(first) && call.input(first).tiled() ? "the weight and the bias must be row-major" : nullptr;
}

void expand(const GroupNorm& params, Expansion& expansion) { expansion.launch(params); }

Description describe(const GroupNorm& params, const DeviceOp& /*op*/) {
  if (params.welford) {
    return {"GroupNorm",
            "Welford",
            {},
            {"welford_groupnorm", "welford_reader_mcast_sender_unary_gn", "welford_reader_mcast_receiver_unary_gn",
             "welford_writer_unary_gn_rm_gb"}};
  }
  return {"GroupNorm",
          "",
          CheckedOn::Blackhole,
          {"groupnorm", "groupnorm_sharded_v2", "reader_mcast_sender_unary_gn", "reader_mcast_receiver_unary_gn",
           "reader_mcast_sender_unary_sharded_gn_v2", "reader_mcast_receiver_unary_sharded_gn_v2",
           "writer_unary_gn_rm_gb", "writer_unary_sharded_gn_rm_gb_v2"}};
}

std::string approximation(const GroupNorm& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
