// Rows of the ops that read or write at positions given by a tensor.
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

void read_embedding(Row& row) {
  row.keep_inputs(2);
  row.op.params = Embedding{};
}

// TTNN moves the dimension to the end beforehand.
template <typename Params, size_t Operands>
void read_along_last_dim(Row& row) {
  row.keep_inputs(Operands);
  row.op.params = Params{kRowRank - 1};
}

void read_fill_cache(Row& row) {
  row.keep_inputs(2);
  row.op.outputs = {row.input()};
  row.op.params = FillCache{};
}

void read_update_cache(Row& row) {
  if (row["op_type"].contains("FILL")) {
    read_fill_cache(row);
    return;
  }
  row.keep_inputs(2);
  row.op.outputs = {row.input()};
  row.op.params = UpdateCache{};
}

// The same tiles are written wherever the blocks lie, so they are taken as one user's cache.
void read_paged_fill_cache(Row& row) {
  TensorSpec& cache = row.input();
  cache.shape = {1, cache.dim(1), cache.dim(0) * cache.dim(2), cache.dim(3)};
  cache.padded_to.clear();
  read_fill_cache(row);
}

void read_paged_update_cache(Row& row) {
  if (row["op_type"].contains("FILL")) {
    read_paged_fill_cache(row);
    return;
  }
  std::vector<TensorSpec> operands{row.input(0), row.input(1)};
  const bool fused = row.op.inputs.size() > 3 && !is_integer(row.input(2).dtype);
  if (fused) row.approximation = "the two caches are updated side by side, and timed as one";
  if (const size_t positions = fused ? 4 : 2; positions < row.op.inputs.size())
    operands.push_back(row.input(positions));
  row.op.inputs = operands;
  row.op.outputs = {row.input()};
  row.op.params = UpdateCache{.paged = true};
}

}  // namespace

std::vector<RowReader> indexing_readers() {
  return {
      {{"Embeddings", "Embedding"}, read_embedding},
      {{"Gather"}, read_along_last_dim<Gather, 2>},
      {{"GatherCodegen"}, read_along_last_dim<Gather, 2>, "timed with the kernels of Gather"},
      {{"Scatter"}, read_along_last_dim<Scatter, 3>},
      {{"UpdateCache", "UpdateKVCache"}, read_update_cache},
      {{"FillCache"}, read_fill_cache},
      {{"PagedUpdateCache", "PagedFusedUpdateCache"}, read_paged_update_cache},
      {{"PagedFillCache"}, read_paged_fill_cache},
  };
}

}  // namespace tensim::runtime
