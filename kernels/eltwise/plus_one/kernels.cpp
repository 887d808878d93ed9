// One RISC reads each row, counts its elements up, and writes it back.

#include "kernels/core/program.h"
#include "kernels/eltwise/plus_one/op.h"

namespace tensim::kernels {
namespace {

Kernel count_up(DataMover& core, Program& program) {
  const TensorSpec& tensor = program.input().spec();
  const Cycles each_page = program.step("element_copy") * (tensor.page_size() / element_size(tensor.dtype));
  for (int64_t page = 0; page < tensor.pages(); ++page) {
    program.input().read(core, page);
    co_await core.noc_async_read_barrier();
    core.spend(each_page);
    program.output().write(core, page);
    co_await core.noc_async_write_barrier();
  }
}

Kernel count_up_in_shard(DataMover& core, Cycles time) {
  core.spend(time);
  co_return;
}

}  // namespace

void build(const PlusOne& /*params*/, Program& program) {
  TensorPages& input = program.input();
  if (!input.spec().in_l1_shards()) {
    program.buffer({0, 0}, "row", 1, input.page_size());
    program.reader({0, 0}, count_up, program);
    return;
  }
  const int64_t elements = input.shards().size() / element_size(input.spec().dtype);
  for (const Shard& shard : input.shards().all())
    program.reader(shard.core, count_up_in_shard, program.step("element_copy") * elements);
  input.note_all_shards();
  program.output().note_all_shards();
}

}  // namespace tensim::kernels
