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

void read_paged_fill_cache(Row& row) {
  const auto operand = [&](size_t place) {
    return place < row.op.inputs.size() ? std::optional(row.input(place)) : std::nullopt;
  };
  row.op.set_inputs({row.input(0), row.input(1), std::nullopt, operand(2), operand(3)});
  row.op.outputs = {row.input()};
  row.op.params = FillCache{.paged = true};
}

std::vector<RowReader> row_readers(const FillCache& /*op*/) {
  return {{{"FillCache"}, read_fill_cache},
          {{"PagedFillCache"}, read_paged_fill_cache},
          {{"UpdatePaddedKvCache"}, read_fill_cache, "timed with the kernels of fill_cache"}};
}

}  // namespace tensim::runtime
