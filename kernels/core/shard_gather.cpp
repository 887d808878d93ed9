#include "kernels/core/shard_gather.h"

namespace tensim::kernels {
namespace {

Kernel pull_rows(DataMover& core, Program& program, const RowGather& gather, LogicalCore self, Range rows) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const ShardGrid& shards = input.shards();
  const Bytes size = element_size(input.spec().dtype) * gather.columns.count;
  const bool whole_rows = size == input.page_size() && size == output.page_size();
  const Cycles step = program.step("local_read");
  for (int64_t row = rows.first; row < rows.end();) {
    const std::optional<int64_t> source = gather.source_of(row);
    if (!source || size < output.page_size()) core.noc_async_copy_local(1, output.page_size(), step);
    if (!source) {
      ++row;
      continue;
    }
    const Shard& holder = shards.at(*source / shards.height(), 0);
    Range run{*source, 1};
    while (whole_rows && row + run.count < rows.end() && run.end() < holder.rows.end() &&
           gather.source_of(row + run.count) == run.end()) {
      ++run.count;
    }
    if (holder.core == self) {
      core.noc_async_copy_local(1, size * run.count, step);
    } else {
      co_await core.room_to_read();
      core.noc_async_read(core.l1_of(holder.core), size * run.count);
    }
    input.note(run, gather.columns);
    row += run.count;
  }
  co_await core.noc_async_read_barrier();
  output.note(rows, output.shards().at(0, 0).columns);
}

}  // namespace

bool moves_rows_between_shards(const DeviceOp& op) {
  const auto by_rows = [](const TensorSpec& tensor) {
    return !tensor.tiled() && tensor.in_l1_shards() && ShardGrid(tensor).across() == 1;
  };
  return by_rows(op.inputs.at(0)) && by_rows(op.outputs.at(0));
}

void gather_rows(Program& program, RowGather gather) {
  const RowGather& plan = program.keep(std::move(gather));
  for (const auto& [core, rows, columns] : program.output().shards().all()) {
    program.reader(core, pull_rows, program, plan, core, plan.both_riscs ? rows.first_half() : rows);
    if (plan.both_riscs) program.writer(core, pull_rows, program, plan, core, rows.second_half());
  }
}

}  // namespace tensim::kernels
