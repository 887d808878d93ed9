// ttnn.sparse_matmul.

#include "kernels/core/script.h"
#include "kernels/matmul/config_arguments.h"
#include "kernels/matmul/sparse_matmul/op.h"

namespace tensim::kernels {
namespace {

// On the chip that has the most.
std::optional<int64_t> entries_picked(const MeshValues& sparsity) {
  std::optional<int64_t> most;
  for (const Values& own : sparsity.all()) {
    int64_t count = 0;
    for (int64_t entry = 0; entry < own.size(); ++entry) count += own.number(entry) != 0 ? 1 : 0;
    most = std::max(most.value_or(0), count);
  }
  return most;
}

Argument bind_sparse_matmul(const Arguments& given, Script& script) {
  const Given config = given["program_config"];
  if (!config) config.refuse("a matmul's program config");
  require(!given["core_grid"], "it takes no core grid beside its program config");
  SparseMatmul params{.config = matmul_config_of(config),
                      .a_is_sparse = given["is_input_a_sparse"].flag(),
                      .b_is_sparse = given["is_input_b_sparse"].flag(),
                      .nnz = given["nnz"].optional_integer(),
                      .activation = config["fused_activation"].activation()};
  // Earlier releases of tt-mlir write 0 for none.
  if (params.nnz == 0) params.nnz.reset();

  const TensorSpec& a = given.operand(SparseMatmul::A)->spec;
  const TensorSpec& b = given.operand(SparseMatmul::B)->spec;
  std::vector<TensorSpec> specs = {a, b, given.operand(SparseMatmul::Sparsity)->spec};
  const TensorRef indices = given.operand(SparseMatmul::Indices);
  if (indices) specs.push_back(indices->spec);
  const TensorSpec output{sparse_product_shape(params, specs), given["dtype"].dtype().value_or(a.dtype), Layout::Tile,
                          given.memory().value_or(MemoryConfig())};
  require(!output.sharded(), "only an interleaved output is modelled");
  const ComputeConfig compute =
      given.compute().value_or(usual_matmul_compute(a, b, output.dtype, /*is_tuned=*/true, script.board()));
  const Call without_values = call_on(params, given.operands(), {output}, compute);
  if (!params.nnz && !indices)
    params.assumed_nnz = entries_picked(script.known_values(given.operand(SparseMatmul::Sparsity)));
  if (params.assumed_nnz) script.load_kernels(without_values);
  return script.run(params, given.operands(), output, compute);
}

}  // namespace

std::vector<Signature> signatures(const SparseMatmul& /*op*/) {
  return {{"sparse_matmul",
           "matmul/matmul.hpp",
           {positional("input_tensor_a").of(SparseMatmul::A), positional("input_tensor_b").of(SparseMatmul::B),
            keyword("sparsity").of(SparseMatmul::Sparsity), keyword("program_config"), keyword("nnz", None()),
            keyword("is_input_a_sparse", false), keyword("is_input_b_sparse", true), memory_config(),
            keyword("dtype", None()), compute_config(), keyword("core_grid", None()),
            keyword("sub_device_id", None()).in_python(), cpp_filler(), cpp_filler(), cpp_filler(), cpp_filler(),
            keyword("indices", None()).of(SparseMatmul::Indices)},
           bind_sparse_matmul,
           {"ttnn.sparse_matmul", "ttnn::operations::matmul::sparse_matmul"}}};
}

Invocation invocation(const SparseMatmul& params, const Site& site) {
  const MatmulConfig config = sparse_matmul_config(params, site.call, site.board);
  return site.with({{"program_config", matmul_config_record(config, std::nullopt)},
                    {"nnz", params.nnz},
                    {"is_input_a_sparse", params.a_is_sparse},
                    {"is_input_b_sparse", params.b_is_sparse},
                    {"dtype", site.output().dtype}});
}

}  // namespace tensim::kernels
