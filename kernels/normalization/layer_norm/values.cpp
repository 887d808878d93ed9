// Each row is normalized, then scaled and shifted.

#include <numeric>

#include "kernels/core/expansion.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/normalization/row_values.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

Values with_residual(const Evaluation& call) {
  if (!call.op.has(LayerNorm::Residual)) return own_floats(call.input());
  const Call add(Binary{BinaryFunction::Add}, {call.op.input(LayerNorm::Input), call.op.input(LayerNorm::Residual)},
                 {with_shape(call.op.outputs[0], call.op.inputs[0].shape)}, call.op.compute);
  return compute_call(add, std::array{call.input(), call.input(LayerNorm::Residual)}, call.arithmetic);
}

// A row's sum of squares, and for a layer norm its sum, each in the first column of a tile.
Values statistics_of(const LayerNorm& params, Values rows, const Shape& shape) {
  Values sums = filled(shape, DataType::Float32, 0);
  change_rows(rows, rows.dim(-1), [&](int64_t index, std::span<float> row) {
    float* const own = sums.words() + index * shape.back();
    own[0] = static_cast<float>(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    if (!params.rms) own[kTileSide] = static_cast<float>(std::accumulate(row.begin(), row.end(), 0.0));
  });
  return sums;
}

void normalize_by(const LayerNorm& params, std::span<float> row, std::span<const float> gathered) {
  const size_t each = kTileSide * (params.rms ? 1 : 2);
  double count = 0;
  double squares = 0;
  double sum = 0;
  for (size_t first = 0; first < gathered.size(); first += each) {
    count += static_cast<double>(row.size());
    squares += gathered[first];
    sum += params.rms ? 0 : gathered[first + kTileSide];
  }
  const double mean = sum / count;
  const double scale = 1 / std::sqrt(squares / count - mean * mean + params.epsilon);
  for (float& value : row) value = static_cast<float>((value - mean) * scale);
}

}  // namespace

Values compute(const LayerNorm& params, const Evaluation& call) {
  Values rows = with_residual(call);
  if (params.stage == NormStage::BeforeGather) return statistics_of(params, rows, call.output_shape());
  const Values* const gathered = call.optional(LayerNorm::Statistics);
  change_rows(rows, rows.dim(-1), [&](int64_t index, std::span<float> row) {
    if (gathered == nullptr) {
      normalize_row(row, !params.rms, params.epsilon);
    } else {
      normalize_by(params, row,
                   {gathered->words() + index * gathered->dim(-1), static_cast<size_t>(gathered->dim(-1))});
    }
  });
  scale_and_shift(rows, call.optional(LayerNorm::Weight), call.optional(LayerNorm::Bias));
  return rows;
}

}  // namespace tensim::kernels
