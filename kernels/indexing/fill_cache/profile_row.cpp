// Rows of the ops that fill a cache.

#include "kernels/indexing/fill_cache/profile_row.h"
#include "kernels/indexing/fill_cache/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

void read_fill_cache(Row& row) {
  row.keep_inputs(2);
  row.op.outputs = {row.input()};
  row.op.params = FillCache{};
}

// The same tiles are written wherever the blocks lie, so they are taken as one user's cache.
void read_paged_fill_cache(Row& row) {
  TensorSpec& cache = row.input();
  cache.shape = {1, cache.dim(1), cache.dim(0) * cache.dim(2), cache.dim(3)};
  cache.padded_to.clear();
  read_fill_cache(row);
}

std::vector<RowReader> row_readers(const FillCache& /*op*/) {
  return {{{"FillCache"}, read_fill_cache}, {{"PagedFillCache"}, read_paged_fill_cache}};
}

}  // namespace tensim::runtime
