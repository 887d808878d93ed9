// Rows of the ops that split heads.

#include "kernels/attention/create_heads/op.h"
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
  row.op.params = CreateHeads{Decode, row["transpose_k_heads"].flag(looks_transposed)};
}

}  // namespace

std::vector<RowReader> row_readers(const CreateHeads& /*op*/) {
  return {{{"NlpCreateHeads", "NlpCreateQkvHeads", "CreateQKVHeads", "CreateQKVHeadsSeparateTensors",
            "SplitFusedQKVAndSplitHeads", "SplitQueryKeyValueAndSplitHeads", "NlpCreateHeadsFalcon7B",
            "NlpCreateQkvHeadsFalcon7B", "NlpCreateHeadsVit", "NlpCreateHeadsSegformer"},
           read_create_heads<false>},
          {{"NLPCreateHeadsDecode", "NLPCreateQKVHeadsDecode"}, read_create_heads<true>}};
}

}  // namespace tensim::runtime
