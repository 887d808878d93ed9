#include "kernels/core/flushed_writes.h"

namespace tensim::kernels {

Kernel flush_pages(DataMover& core, Stream stream) {
  for (int64_t first = stream.units.first; first < stream.units.end(); first += stream.block) {
    const Range block = Range{first, stream.block}.clipped(stream.units.end());
    co_await core.cb_wait_front(stream.buffer, block.count);
    for (int64_t unit = first; unit < block.end(); ++unit) stream.tensor.write(core, stream.page_of(unit));
    co_await core.noc_async_writes_flushed();
    core.cb_pop_front(stream.buffer, block.count);
  }
}

Kernel send_pages(DataMover& core, Stream stream) {
  co_await flush_pages(core, std::move(stream));
  co_await core.noc_async_write_barrier();
}

}  // namespace tensim::kernels
