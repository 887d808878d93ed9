// Each row is normalized, then scaled and shifted.

#include "kernels/eltwise/binary/op.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/normalization/row_values.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

Values with_residual(const Evaluation& call) {
  if (!call.op.has(LayerNorm::Residual)) return own_floats(call.input());
  const Call add(Binary{BinaryFunction::Add}, {call.op.input(LayerNorm::Input), call.op.input(LayerNorm::Residual)},
                 call.op.outputs, call.op.compute);
  return compute_call(add, std::array{call.input(), call.input(LayerNorm::Residual)}, call.arithmetic);
}

}  // namespace

Values compute(const LayerNorm& params, const Evaluation& call) {
  Values rows = with_residual(call);
  change_rows(rows, rows.dim(-1),
              [&](int64_t /*index*/, std::span<float> row) { normalize_row(row, !params.rms, params.epsilon); });
  scale_and_shift(rows, call.optional(LayerNorm::Weight), call.optional(LayerNorm::Bias));
  return rows;
}

}  // namespace tensim::kernels
