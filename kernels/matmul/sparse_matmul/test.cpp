// Calls in each mode, with nnz and without. They skip no product, because the audit looks for every page.

#include "kernels/matmul/sparse_matmul/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kSparseMatmulTraffic(SparseMatmul::device_op_type(),
                                          [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                            if (index == 2 && op.has(SparseMatmul::Indices)) return 0;
                                            return std::nullopt;
                                          });

Examples examples(const SparseMatmul& /*op*/) {
  const TensorSpec weights = tiles({1, 4, 96, 320}, DataType::Bfp8);
  const MatmulConfig ragged{.variant = MatmulVariant::MulticastIn0, .grid = {2, 2}, .per_core_m = 2, .per_core_n = 3};
  return {
      {"SparseMatmulWeights",
       {SparseMatmul{}, {tiles({2, 3, 32, 96}), weights, rows({2, 3, 1, 4})}, {tiles({2, 3, 1, 4, 32, 320})}},
       {.matmul = 24 * 3 * 10}},
      {"SparseMatmulInputs",
       {SparseMatmul{.config = ragged, .a_is_sparse = true, .b_is_sparse = false, .nnz = 8},
        {tiles({2, 4, 50, 96}), weights, rows({1, 1, 2, 4})},
        {tiles({2, 4, 50, 320})}},
       {.matmul = 8 * 2 * 3 * 10}},
      {"SparseMatmulListed",
       {SparseMatmul{.a_is_sparse = true},
        {tiles({1, 4, 32, 96}), weights, rows({1, 1, 1, 4}), rows({1, 4}, DataType::UInt16)},
        {tiles({1, 4, 32, 320})}},
       {.matmul = 4 * 3 * 10}},
      {"SparseMatmulBothOnOneCore",
       {SparseMatmul{.a_is_sparse = true},
        {tiles({1, 4, 1, 300}), tiles({1, 4, 300, 32}), rows({1, 1, 1, 4})},
        {tiles({1, 4, 1, 32})}},
       {.matmul = 4 * 10}},
  };
}

}  // namespace tensim::kernels::testing
