// Rows of sparse matmuls. The fill of the output is a row of its own, just before.

#include "kernels/matmul/row_config.h"
#include "kernels/matmul/sparse_matmul/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// For a row without nnz. The count lies in the mask's values, which no row has, so all products are timed.
// The k of the router's TopK, in an earlier row, would tell it.
std::optional<int64_t> assumed_nnz_of(const Row& /*row*/) { return std::nullopt; }

void read_sparse_matmul(Row& row) {
  // Any other fourth input is a preallocated output.
  if (row.op.inputs.size() > 3 && is_integer(row.input(3).dtype))
    throw Error("a sparse matmul with indices is not modelled");
  row.keep_inputs(3);
  SparseMatmul matmul{.config = read_matmul_config(row),
                      .a_is_sparse = row["is_input_a_sparse"].flag(),
                      .b_is_sparse = row["is_input_b_sparse"].flag(true)};
  if (!matmul.config) row.approximation = "the row has no program config, so tensim's own is taken";
  if (row["nnz"].integer(0) > 0) {
    matmul.nnz = row["nnz"].positive();
  } else {
    matmul.assumed_nnz = assumed_nnz_of(row);
  }

  // A row shows four of the result's dimensions, and a preallocated result may leave out the zeros.
  const Shape shape =
      sparse_product_shape(matmul, row.op.input(SparseMatmul::A).shape, row.op.input(SparseMatmul::B).shape,
                           row.op.input(SparseMatmul::Sparsity).shape);
  if (row.output().volume() != volume(shape)) {
    row.output().shape = shape;
    row.output().padded_to.clear();
  }
  row.op.params = matmul;
}

}  // namespace

std::vector<RowReader> row_readers(const SparseMatmul& /*op*/) { return {{{"SparseMatmul"}, read_sparse_matmul}}; }

}  // namespace tensim::runtime
