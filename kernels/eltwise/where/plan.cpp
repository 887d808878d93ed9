// Which formats ttnn.where takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/operands.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/eltwise/where/op.h"

namespace tensim::kernels {

Refusal refusal(const Where& params, const Call& call) {
  if (params.if_true && params.if_false && is_integer(call.outputs[0].dtype))
    return "two numbers give float32, not integers";
  const bool has_number = params.if_true || params.if_false;
  const TensorSpec& condition = call.input(Where::Condition);
  if (!has_number && !condition.tiled() && !condition.sharded()) return "three tensors must be tilized, or sharded";
  return has_number && condition.dtype != call.outputs[0].dtype
             ? "with a number as a branch, the condition must have the result's format"
             : nullptr;
}

std::optional<std::string> integer_refusal(const Where& params, const Call& call) {
  const bool has_words = is_among(call.input(Where::Condition).dtype, {DataType::Int32, DataType::UInt32});
  return unless_taken(call, has_words || (!params.if_true && !params.if_false));
}

void expand(const Where& params, Expansion& expansion) {
  check_broadcast(expansion.call());
  if (params.if_true && params.if_false) {
    expansion.launch(Unary{.chain = {{UnaryFunction::WhereScalars}}, .cores = params.cores});
    return;
  }
  const Params<DeviceOpType> op =
      params.if_true || params.if_false
          ? Params<DeviceOpType>(Binary{.function = BinaryFunction::WhereScalar, .cores = params.cores})
          : Params<DeviceOpType>(params);
  const bool in_rows = std::ranges::none_of(expansion.call().inputs, &TensorSpec::tiled) && !expansion.output().tiled();
  expansion.launch_in(in_rows ? Layout::RowMajor : Layout::Tile, op);
}

Description describe(const Where& /*params*/, const DeviceOp& /*op*/) {
  // clang-format off
  return {"Ternary", "where", CheckedOn::Both, {
      "ternary_sfpu_col_scalar_bcast_tts_tst", "ternary_sfpu_col_scalar_bcast_ttt", "ternary_sfpu_no_bcast_tts_tst",
      "ternary_sfpu_no_bcast_ttt", "ternary_sfpu_row_bcast_ttt", "ternary_reader_colbcast_ttt",
      "ternary_reader_nobcast_tst_tts", "ternary_reader_nobcast_ttt", "ternary_reader_nosubtilebcast_ttt",
      "ternary_reader_row_col_bcast_ttt", "ternary_reader_rowbcast_ttt", "ternary_reader_scalar_ttt",
      "ternary_writer_nobcast", "tst_tts_reader_outer_bcast", "tst_tts_reader_scalar_bcast",
      "tts_tst_reader_col_bcast", "tts_tst_reader_row_bcast", "tts_tst_reader_row_col_bcast"}};
  // clang-format on
}

std::string approximation(const Where& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
