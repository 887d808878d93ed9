// Rows of ring attention.

#include "kernels/collectives/ring_attention/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// A joint sequence, which every chip has, follows the three operands. The buffers for the gathered ones come last.
void read_ring_attention(Row& row) {
  const bool has_joint = row.op.inputs.size() > 5;
  for (size_t index = 0; has_joint && index < 3; ++index) {
    const int64_t sharers = index == 0 ? 1 : row["ring_size"].positive();
    row.input(index).shape[2] = row.input(index).padded_height() + row.input(index + 3).padded_height() / sharers;
    row.input(index).padded_to.clear();
    row.approximation = "the joint sequence is timed as a part of each chip's own";
  }
  row.keep_inputs(3);
  row.op.outputs.resize(1);
  row.output().shape[2] = row.input().dim(2);
  row.output().padded_to.clear();
  row.op.params = RingAttention{read_group(row, row["ring_size"].positive()), read_attention_config(row),
                                row["is_balanced"].flag()};
}

}  // namespace

std::vector<RowReader> row_readers(const RingAttention& /*op*/) {
  return {{{"RingJointSDPA", "RingJointScaledDotProductAttention"}, read_ring_attention},
          {{"ExpRingJointSDPA"}, read_ring_attention, "timed with the kernels of RingJointSDPA"}};
}

}  // namespace tensim::runtime
