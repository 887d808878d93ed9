// Rows of embedding look-ups.

#include "kernels/indexing/embedding/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_embedding(Row& row) {
  row.keep_inputs(2);
  row.op.params = Embedding{};
}

}  // namespace

std::vector<RowReader> row_readers(const Embedding& /*op*/) { return {{{"Embeddings", "Embedding"}, read_embedding}}; }

}  // namespace tensim::runtime
