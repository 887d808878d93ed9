// The reduced dimensions move to the end, and each row gives one value.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/reduction/reduce/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

float reduce_integers(ReduceFunction function, const Values& rows, int64_t first, const Evaluation& call) {
  int64_t total = rows.integer(first);
  for (int64_t index = 1; index < rows.dim(-1); ++index) {
    const int64_t value = rows.integer(first + index);
    if (function == ReduceFunction::Max || function == ReduceFunction::Min) {
      total = function == ReduceFunction::Max ? std::max(total, value) : std::min(total, value);
    } else if (function == ReduceFunction::Product) {
      const auto product = static_cast<int64_t>(static_cast<uint64_t>(total) * static_cast<uint64_t>(value));
      total = word_integer(call.integer_result(product, rows.dtype()), DataType::Int32);
    } else {
      total += value;
    }
  }
  const DataType dtype = call.op.outputs[0].dtype;
  return call.integer_result(function == ReduceFunction::Mean ? total / rows.dim(-1) : total, dtype);
}

// A 16-bit Dst rounds the sum after each tile.
float reduce_floats(ReduceFunction function, std::span<const float> row, bool wide_dst) {
  if (function == ReduceFunction::Product)
    return static_cast<float>(std::accumulate(row.begin(), row.end(), 1.0, std::multiplies()));
  if (function == ReduceFunction::Max || function == ReduceFunction::Min) {
    const float sign = function == ReduceFunction::Max ? 1 : -1;
    return std::ranges::max(row, [sign](float a, float b) { return is_greater(sign * b, sign * a); });
  }
  const double scale = function == ReduceFunction::Mean ? 1.0 / static_cast<double>(row.size()) : 1;
  double total = 0;
  for (size_t first = 0; first < row.size(); first += kTileSide) {
    const std::span<const float> tile = row.subspan(first, std::min<size_t>(kTileSide, row.size() - first));
    total += std::reduce(tile.begin(), tile.end(), 0.0) * scale;
    if (!wide_dst) total = to_bfloat16<Rounding::Packer>(static_cast<float>(total));
  }
  return static_cast<float>(total);
}

float reduce_row(const Reduce& params, std::span<const float> row, bool wide_dst) {
  if (params.dispersion == Dispersion::None)
    return static_cast<float>(reduce_floats(params.function, row, wide_dst) * params.scale);
  const auto count = static_cast<double>(row.size());
  const double mean = std::reduce(row.begin(), row.end(), 0.0) / count;
  double squares = 0;
  for (const float value : row) squares += (value - mean) * (value - mean);
  const double variance = squares / count * params.scale;
  return static_cast<float>(params.dispersion == Dispersion::Deviation ? std::sqrt(variance) : variance);
}

}  // namespace

Values compute(const Reduce& params, const Evaluation& call) {
  const bool integers = call.input().holds_integers() && is_integer(call.op.outputs[0].dtype);
  const Values x = integers ? call.input() : as_floats(call.input());
  std::vector<int> order;
  for (int dim = 0; dim < x.rank(); ++dim) {
    if (std::ranges::count(params.dims, dim) == 0) order.push_back(dim);
  }
  order.insert(order.end(), params.dims.begin(), params.dims.end());
  Values result = integers ? call.blank() : Values(call.output_shape(), DataType::Float32);
  const int64_t width = x.size() / result.size();
  const Values rows = permuted(x, order).reshaped({result.size(), width});
  const bool wide_dst = call.multiplier().wide_dst;
  for_each_row(rows, width, [&](int64_t row) {
    const int64_t first = row * width;
    result.words()[row] = integers ? reduce_integers(params.function, rows, first, call)
                                   : reduce_row(params, {rows.words() + first, rows.words() + first + width}, wide_dst);
  });
  return result;
}

}  // namespace tensim::kernels
