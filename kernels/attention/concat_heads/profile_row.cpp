// Rows of the ops that join heads.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/core/expansion.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

template <bool Decode>
void read_concat_heads(Row& row) {
  row.keep_inputs(1);
  // The two kinds of kernel have the same names. Only the later uses more cores than there are rows of tiles.
  const bool by_heads = !Decode && !row.input().sharded() && row.record.cores > row.output().rows() / kTileSide;
  row.op.params = ConcatHeads{Decode, by_heads};
}

// Its sequence is two dimensions: [heads, S, S, D] gives [1, S, S, width].
void read_concat_pair_heads(Row& row) {
  const int64_t length = row.output().rows();
  row.input() =
      with_shape(row.input(), {1, std::max<int64_t>(row.input().rows() / length, 1), length, row.input().dim(-1)});
  row.output() = with_shape(row.output(), {1, 1, length, row.output().dim(-1)});
  read_concat_heads<false>(row);
}

}  // namespace

std::vector<RowReader> row_readers(const ConcatHeads& /*op*/) {
  return {{{"NLPConcatHeads", "ConcatenateHeads"}, read_concat_heads<false>},
          {{"NLPConcatHeadsBoltz"}, read_concat_pair_heads},
          {{"NLPConcatHeadsDecode"}, read_concat_heads<true>}};
}

}  // namespace tensim::runtime
