// Rows of rotary embedding.

#include "kernels/attention/rotary_embedding/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

template <size_t Operands>
void read_rotary(Row& row) {
  row.keep_inputs(Operands);
  row.op.params = RotaryEmbedding{};
}

// The operands are q, k, cos, sin and the matrix, with q and k on different cores.
void read_fused_rotary(Row& row) {
  row.keep_inputs(5);
  row.op.inputs.erase(row.op.inputs.begin() + 1);
  row.op.outputs.resize(1);
  read_rotary<4>(row);
}

}  // namespace

std::vector<RowReader> row_readers(const RotaryEmbedding& /*op*/) {
  return {{{"RotaryEmbedding", "RotaryEmbeddingHf"}, read_rotary<3>},
          {{"RotaryEmbeddingLlama"}, read_rotary<4>},
          {{"RotaryEmbeddingLlamaFusedQK"}, read_fused_rotary, "q and k turn side by side, and are timed as q"}};
}

}  // namespace tensim::runtime
