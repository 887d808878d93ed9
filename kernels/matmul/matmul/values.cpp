// The values of a matmul, a block of the result to a task.

#include "kernels/matmul/matmul/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/thin_product.h"

namespace tensim::kernels {
namespace {

// An operand with a single batch serves them all.
Matrix matrix_of(const Values& operand, int64_t batch, bool transposed) {
  const int64_t size = operand.dim(-2) * operand.dim(-1);
  const Matrix matrix{operand.words() + batch * size % operand.size(), operand.dim(-2), operand.dim(-1),
                      operand.dim(-1)};
  return transposed ? matrix.transposed() : matrix;
}

Values multiply_integers(const Matmul& params, const Evaluation& call) {
  Values result = call.blank();
  const int64_t height = result.dim(-2);
  const int64_t width = result.dim(-1);
  parallel_for(result.size() / width, [&](int64_t row) {
    const Matrix a = matrix_of(call.input(Matmul::A), row / height, params.transpose_a);
    const Matrix b = matrix_of(call.input(Matmul::B), row / height, params.transpose_b);
    for (int64_t column = 0; column < width; ++column) {
      // Unsigned, so that a sum may wrap.
      uint64_t sum = call.op.has(Matmul::Bias) ? call.input(Matmul::Bias).integer(column) : 0;
      for (int64_t k = 0; k < a.columns; ++k) {
        sum +=
            static_cast<uint64_t>(word_integer(*a.block(row % height, 1, k, 1).words, call.input(Matmul::A).dtype())) *
            static_cast<uint64_t>(word_integer(*b.block(k, 1, column, 1).words, call.input(Matmul::B).dtype()));
      }
      result.words()[row * width + column] = call.integer_result(static_cast<int64_t>(sum), result.dtype());
    }
  });
  return result;
}

}  // namespace

Values compute(const Matmul& params, const Evaluation& call) {
  if (call.input(Matmul::A).holds_integers() && call.input(Matmul::B).holds_integers() &&
      is_integer(call.op.outputs[0].dtype)) {
    return multiply_integers(params, call);
  }
  Values a = as_floats(call.input(Matmul::A));
  const Values b = as_floats(call.input(Matmul::B));
  const Values bias = call.op.has(Matmul::Bias) ? as_floats(call.input(Matmul::Bias)) : Values();
  // Rows that meet the same weights are one matrix.
  if (b.size() == b.dim(-2) * b.dim(-1) && !params.transpose_a) a = a.reshaped({a.size() / a.dim(-1), a.dim(-1)});

  Multiplier multiplier = call.multiplier();
  if (params.config && (call.op.compute.packer_l1_acc || params.config->variant == MatmulVariant::Minimal))
    multiplier.spill_every = params.config->in0_block_w * kTileSide;
  Values result(call.output_shape(), DataType::Float32);
  const int64_t height = matrix_of(a, 0, params.transpose_a).rows;
  const int64_t width = result.dim(-1);
  const int64_t down = ceil_div(height, kProductBlock);
  const int64_t widest = is_thin(height, multiplier) ? kThinProductBlock : kProductBlock;
  // An even number of equal blocks keeps two threads equally busy.
  const int64_t block_width = round_up(ceil_div(width, round_up(ceil_div(width, widest), 2)), kTileSide);
  const int64_t across = ceil_div(width, block_width);
  parallel_for(result.size() / (height * width) * down * across, [&](int64_t task) {
    const int64_t batch = task / across / down;
    const int64_t row = task / across % down * kProductBlock;
    const int64_t column = task % across * block_width;
    const Matrix whole = matrix_of(a, batch, params.transpose_a);
    const Matrix left = whole.block(row, kProductBlock, 0, whole.columns);
    const Matrix right = matrix_of(b, batch, params.transpose_b).block(0, whole.columns, column, block_width);
    float* out = result.words() + (batch * height + row) * width + column;
    multiply(left, right, out, width, multiplier);
    // The bias has one row, or one for each of a matrix's.
    for (int64_t line = 0; line < left.rows && bias.size() > 0; ++line)
      add_bias(bias.words() + (row + line) * width % bias.size() + column, 1, right.columns, out + line * width, width);
  });
  activate(params.activation, result);
  return result;
}

}  // namespace tensim::kernels
