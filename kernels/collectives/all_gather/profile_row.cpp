// Rows of gathers between chips, and of the ops that are timed as one.

#include "kernels/collectives/all_gather/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_all_gather(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {row.op.outputs.back()};
  const auto [dim, chips] = growth(row.input(), row.output());
  const bool multicasts = row.ran_kernel("multicast_writer") || row.ran_kernel("llama_shapes_sharded_writer") ||
                          row.ran_kernel("broadcast_rm_writer");
  row.op.params = AllGather{read_group(row, chips), dim, read_workers(row), multicasts};
}

// Each chip's tensor is an output of its own.
void read_all_broadcast(Row& row) {
  row.keep_inputs(1);
  const ChipGroup group = read_group(row, row["ring_size"].integer(std::ssize(row.op.outputs)));
  row.op.outputs.resize(1);
  row.output().shape[0] *= group.chips();
  row.output().padded_to.clear();
  row.op.params = AllGather{group, 0, 1, /*multicasts=*/true};
}

// Each chip sends its tensor to all the others, and adds up what it gets.
void read_all_reduce(Row& row) {
  read_all_broadcast(row);
  row.output().memory = {row.output().memory.buffer};
}

}  // namespace

std::vector<RowReader> row_readers(const AllGather& /*op*/) {
  return {{{"AllGatherAsync", "AllGather"}, read_all_gather},
          {{"HighBwAllGather", "StridedAllGatherAsync"}, read_all_gather, "timed with the kernels of AllGather"},
          {{"AllReduceAsync"}, read_all_reduce, "timed as a gather, without the sum"},
          {{"AllBroadcast", "AllBroadcastAsync"}, read_all_broadcast, "timed as a gather"}};
}

}  // namespace tensim::runtime
