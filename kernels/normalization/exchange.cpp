#include "kernels/normalization/exchange.h"

#include "kernels/core/passes.h"

namespace tensim::kernels {
namespace {

constexpr Bytes kScalar{32};

}  // namespace

Exchange Exchange::on(Program& program, LogicalCore core, const std::vector<LogicalCore>& cores, Semaphore& arrived,
                      Semaphore& published, int64_t tiles) {
  const DataType format = program.intermediate_type();
  Exchange exchange{&cores, &arrived, &published, core == cores.front()};
  exchange.partial = &program.buffer(core, "partial", tiles, format);
  exchange.global = &program.buffer(core, "global", tiles, format);
  if (exchange.leads) {
    exchange.gathered = &program.alias(core, "gathered", std::ssize(cores), format);
    exchange.combined = &program.buffer(core, "combined", tiles, format);
  }
  return exchange;
}

Kernel Exchange::follow(DataMover& core, int64_t tiles) const {
  co_await core.cb_reserve_back(*global, tiles);
  core.noc_semaphore_inc(*arrived, cores->front());
  co_await core.noc_semaphore_wait(*published, 1);
  core.cb_pop_front(*partial, tiles);
  core.cb_push_back(*global, tiles);
}

Kernel Exchange::publish(DataMover& core, int64_t tiles, Bytes size) const {
  co_await core.cb_wait_front(*combined, tiles);
  co_await core.cb_reserve_back(*global, tiles);
  core.cb_pop_front(*partial, tiles);
  // Another group may lie in the same rectangle, so the flag goes to each row of this one.
  for (auto first = cores->begin(); first != cores->end();) {
    const auto last = std::ranges::find_if(first, cores->end(), [&](LogicalCore other) {
      return bounding_box(*cores).size().cores() != std::ssize(*cores) && other.y != first->y;
    });
    const CoreRange box = bounding_box({first, last});
    core.noc_async_write_multicast(box, size, /*linked=*/true);
    core.noc_semaphore_set_multicast(*published, box);
    first = last;
  }
  co_await core.noc_async_write_barrier();
  core.cb_pop_front(*combined, tiles);
  core.cb_push_back(*global, tiles);
}

Kernel Exchange::move_scalar(DataMover& core) const {
  if (alone()) co_return;
  co_await core.cb_wait_front(*partial, 1);
  if (!leads) {
    co_await follow(core, 1);
    co_return;
  }
  co_await core.noc_semaphore_wait(*arrived, std::ssize(*cores) - 1);
  co_await core.cb_reserve_back(*gathered, 1);
  for (const LogicalCore other : *cores) {
    core.noc_async_read(core.l1_of(other), kScalar);
    co_await core.noc_async_read_barrier();
  }
  core.cb_push_back(*gathered, 1);
  co_await publish(core, 1, kScalar);
}

Kernel Exchange::combine(ComputeEngine& core, int64_t tiles, int64_t summed, Cycles sfpu) const {
  if (alone()) {
    co_await run_pass(core, {.a = partial, .sfpu = sfpu, .out = global}, tiles, 1);
  } else if (leads) {
    const int64_t own = ceil_div(tiles, std::ssize(*cores));
    for (int64_t row = 0; row < own; ++row) {
      co_await run_reduction(core, {.in = gathered, .sfpu = sfpu, .out = combined}, summed, 1);
    }
    core.cb_push_back(*combined, tiles - own);
  }
}

}  // namespace tensim::kernels
