// Rows of the ops that join heads.

#include "kernels/attention/concat_heads/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

template <bool Decode>
void read_concat_heads(Row& row) {
  row.keep_inputs(1);
  row.op.params = ConcatHeads{Decode};
}

}  // namespace

std::vector<RowReader> row_readers(const ConcatHeads& /*op*/) {
  return {{{"NLPConcatHeads", "ConcatenateHeads"}, read_concat_heads<false>},
          {{"NLPConcatHeadsDecode"}, read_concat_heads<true>}};
}

}  // namespace tensim::runtime
