// The values of the reductions, scans and sorts. Each moves its dimensions to the end, and works on rows.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Visits the index of each row's first element.
void for_each_row(const Values& rows, const std::function<void(int64_t row, int64_t first)>& visit) {
  const int64_t width = rows.dim(-1);
  const auto visit_some = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) visit(row, row * width);
  };
  parallel_chunks(rows.size() / width, visit_some, width);
}

// A NaN is the largest number of all, as in PyTorch.
bool is_greater(double a, double b) { return a > b || (std::isnan(a) && !std::isnan(b)); }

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

}  // namespace

Values compute(const Reduce& params, const Evaluation& call) {
  const bool integers = call.input(0).holds_integers() && is_integer(call.op.outputs[0].dtype);
  const Values x = integers ? call.input(0) : as_floats(call.input(0));
  std::vector<int> order;
  for (int dim = 0; dim < x.rank(); ++dim) {
    if (std::ranges::count(params.dims, dim) == 0) order.push_back(dim);
  }
  order.insert(order.end(), params.dims.begin(), params.dims.end());
  Values result = integers ? call.blank() : Values(call.output_shape(), DataType::Float32);
  const int64_t width = x.size() / result.size();
  const Values rows = permuted(x, order).reshaped({result.size(), width});
  const bool wide_dst = call.multiplier().wide_dst;
  for_each_row(rows, [&](int64_t row, int64_t first) {
    result.words()[row] =
        integers ? reduce_integers(params.function, rows, first, call)
                 : reduce_floats(params.function, {rows.words() + first, rows.words() + first + width}, wide_dst);
  });
  return result;
}

Values compute(const ArgMax& params, const Evaluation& call) {
  const Values& x = call.input(0);
  const Values rows = params.dim ? move_dim(x, *params.dim, x.rank() - 1) : x.reshaped({x.size()});
  Values result = call.blank();
  for_each_row(rows, [&](int64_t row, int64_t first) {
    int64_t best = 0;
    for (int64_t index = 1; index < rows.dim(-1); ++index) {
      if (is_greater(rows.number(first + index), rows.number(first + best))) best = index;
    }
    result.set_number(row, static_cast<double>(best));
  });
  return result;
}

Values compute(const CumSum& params, const Evaluation& call) {
  const int last = call.input(0).rank() - 1;
  const Values rows = move_dim(call.input(0), params.dim, last);
  const DataType wanted = call.op.outputs[0].dtype;
  Values sums(rows.shape(), rows.holds_integers() && is_integer(wanted) ? wanted : DataType::Float32);
  const bool multiplies = call.details.combine == ReduceFunction::Product;
  for_each_row(rows, [&](int64_t /*row*/, int64_t first) {
    uint64_t whole = multiplies ? 1 : 0;  // Unsigned, so that it wraps.
    double real = multiplies ? 1 : 0;
    for (int64_t index = first; index < first + rows.dim(-1); ++index) {
      if (sums.holds_integers()) {
        const auto next = static_cast<uint64_t>(rows.integer(index));
        whole = multiplies ? whole * next : whole + next;
        sums.words()[index] = call.integer_result(static_cast<int64_t>(whole), wanted);
      } else {
        real = multiplies ? real * rows.number(index) : real + rows.number(index);
        sums.words()[index] = static_cast<float>(real);
      }
    }
  });
  return move_dim(sums, last, params.dim);
}

// Equal values keep their order, which the device's sorting network does not promise.
std::vector<Values> compute(const TopK& params, const Evaluation& call) {
  const int last = call.input(0).rank() - 1;
  const Values rows = move_dim(call.input(0), params.dim, last);
  Shape shape = rows.shape();
  shape.back() = params.k;
  Values values(shape, rows.dtype());
  Values indices(shape, DataType::Int32);
  for_each_row(rows, [&](int64_t row, int64_t first) {
    std::vector<int64_t> order(rows.dim(-1));
    std::iota(order.begin(), order.end(), 0);
    std::ranges::partial_sort(order, order.begin() + params.k, [&](int64_t a, int64_t b) {
      const double ahead = rows.number(first + (params.largest ? a : b));
      const double behind = rows.number(first + (params.largest ? b : a));
      return is_greater(ahead, behind) || (!is_greater(behind, ahead) && a < b);
    });
    for (int64_t place = 0; place < params.k; ++place) {
      values.words()[row * params.k + place] = rows.words()[first + order[place]];
      indices.set_number(row * params.k + place, static_cast<double>(order[place]));
    }
  });
  return {move_dim(values, last, params.dim), move_dim(indices, last, params.dim)};
}

}  // namespace tensim::kernels
