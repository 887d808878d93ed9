// Each core copies its own shard, or else a share of the pages.

#include "kernels/core/streams.h"
#include "kernels/memory/move/op.h"

namespace tensim::kernels {
namespace {

// The device copies in chunks of the distance moved, which no profile records. This takes the shard as one chunk.
Kernel move_shard(DataMover& core, Program& program, CircularBuffer& from, CircularBuffer& to) {
  const Bytes size = program.input().shards().size();
  const int64_t packets = ceil_div(size.count, program.board().noc.max_packet.count);
  core.noc_async_copy_local(packets, Bytes(size.count / packets), program.board().risc.read_issue);
  co_await core.noc_async_read_barrier();
  core.cb_pop_front(from, 1);
  core.cb_push_back(to, 1);
}

}  // namespace

void build(const Move& /*params*/, Program& program) {
  TensorPages& input = program.input();
  if (!input.spec().in_l1_shards()) {
    copy_pages(program, input, same_page);
    return;
  }
  for (const Shard& shard : input.shards().all()) {
    program.reader(shard.core, move_shard, program, program.input_shard(shard.core, input, 1),
                   program.output_shard(shard.core, program.output(), 1));
  }
}

}  // namespace tensim::kernels
