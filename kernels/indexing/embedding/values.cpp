// Each index copies a row of the table.

#include "kernels/indexing/embedding/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

Values compute(const Embedding& /*params*/, const Evaluation& call) {
  const Values& indices = call.input(Embedding::Indices);
  const Values& table = call.input(Embedding::Table);
  const int64_t width = table.dim(-1);
  Values result({indices.size(), width}, table.dtype());
  const auto look_up = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      std::copy_n(table.words() + index_at(indices, row, table.dim(-2)) * width, width, result.words() + row * width);
    }
  };
  parallel_chunks(indices.size(), look_up, width);
  return result;
}

}  // namespace tensim::kernels
