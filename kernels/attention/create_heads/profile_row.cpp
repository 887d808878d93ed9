// Rows of the ops that split heads.

#include "kernels/attention/create_heads/op.h"
#include "kernels/core/expansion.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

template <bool Decode>
void read_create_heads(Row& row) {
  row.drop_index_inputs(1);
  // A second input is kv, unless it is a preallocated output.
  row.keep_inputs(!Decode && row.op.inputs.size() > 1 && row.input(1).shape != row.output().shape ? 2 : 1);
  const bool looks_transposed = row.op.outputs.size() > 1 && row.output(1).dim(-1) != row.output().dim(-1);
  // The two kinds of kernel have the same names. Only the later uses more cores than there are rows of tiles.
  const bool by_heads = !Decode && !row.output().sharded() && row.record.cores > row.input().rows() / kTileSide;
  row.op.params = CreateHeads{Decode, row["transpose_k_heads"].flag(looks_transposed), by_heads,
                              Decode && row.input().sharded() && !row["overlap_qk_coregrid"].flag(true)};
}

// Its sequence is two dimensions: [1, S, S, width] gives [heads, S, S, D].
void read_create_pair_heads(Row& row) {
  row.keep_inputs(1);
  const int64_t length = row.input().rows();
  row.input() = with_shape(row.input(), {1, 1, length, row.input().dim(-1)});
  for (TensorSpec& output : row.op.outputs)
    output = with_shape(output, {1, std::max<int64_t>(output.rows() / length, 1), length, output.dim(-1)});
  read_create_heads<false>(row);
}

}  // namespace

std::vector<RowReader> row_readers(const CreateHeads& /*op*/) {
  return {{{"NlpCreateHeads", "NlpCreateQkvHeads", "CreateQKVHeads", "CreateQKVHeadsSeparateTensors",
            "SplitFusedQKVAndSplitHeads", "SplitQueryKeyValueAndSplitHeads", "NlpCreateHeadsFalcon7B",
            "NlpCreateQkvHeadsFalcon7B", "NlpCreateHeadsVit", "NlpCreateHeadsSegformer"},
           read_create_heads<false>},
          {{"NlpCreateHeadsBoltz"}, read_create_pair_heads},
          {{"NLPCreateHeadsDecode", "NLPCreateQKVHeadsDecode"}, read_create_heads<true>}};
}

}  // namespace tensim::runtime
