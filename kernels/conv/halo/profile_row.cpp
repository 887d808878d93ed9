// Rows of halos.

#include "kernels/conv/halo/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"
#include "runtime/device_profile/shards.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_halo(Row& row) {
  row.keep_inputs(1);
  TensorSpec& input = row.input();
  // A halo's "output" memory config is that of its input.
  const std::optional<ShardSpec> stated = row["output_memory_config"].shard_spec();
  if (stated && input.sharded() && covers(*stated, input)) input.memory.shard = stated;
  shard_input_by_window(row);
  if (input.memory.shard && row.output().sharded()) {
    ShardSpec shard = shard_like(row.output(), *input.memory.shard);
    shard.height = std::max(shard.height, row["max_out_nsticks_per_core"].integer(0));
    shard.width = input.memory.shard->width;
    row.output().memory.shard = shard;
  }
  row.op.params = Halo{.window = read_window(window_config(row)),
                       .tables_in_dram = row["config_tensors_in_dram"].flag(),
                       .pads_with_zeros = row["pad_val"].integer(0) == 0};
  row.op.as<Halo>()->find_spacing(input);
}

}  // namespace

std::vector<RowReader> row_readers(const Halo& /*op*/) { return {{{"Halo"}, read_halo}}; }

}  // namespace tensim::runtime
