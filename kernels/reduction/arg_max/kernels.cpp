// The data movers find the largest elements, without the compute engine.

#include "kernels/core/streams.h"
#include "kernels/reduction/arg_max/op.h"

namespace tensim::kernels {
namespace {

// Every core scans its columns of each row in software. The first core collects their winners and compares those.
struct ArgMaxScan {
  Program& program;
  std::vector<Share> columns;
  Semaphore& done;
  int64_t rows_per_result_page;

  Kernel scan(DataMover& core, Range share) const {
    TensorPages& input = program.input();
    TensorPages& output = program.output();
    const Cycles compare = program.step("element_compare");
    const LogicalCore leader = columns.front().core;
    const auto others = std::ssize(columns) - 1;
    for (int64_t row = 0; row < input.spec().rows(); ++row) {
      input.read(core, row, element_size(input.spec().dtype) * share.count, share.first);
      co_await core.noc_async_read_barrier();
      core.spend(compare * share.count);
      if ((row + 1) % rows_per_result_page != 0) continue;
      if (core.core() != leader) {
        core.noc_async_write(core.l1_of(leader), output.page_size() * 2);
        core.noc_semaphore_inc(done, leader);
        continue;
      }
      co_await core.noc_semaphore_wait(done, others);
      core.spend(compare * (others * output.spec().padded_width()));
      output.write(core, row / rows_per_result_page);
    }
    co_await core.noc_async_write_barrier();
  }
};

}  // namespace

void build(const ArgMax& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  if (input.tiled() || output.tiled()) throw Error("argmax needs row-major tensors");
  constexpr int64_t kLeastShare = 32;  // Keeps every core's reads aligned.
  auto& plan = program.keep(ArgMaxScan{program, split_work(ceil_div(input.padded_width(), kLeastShare), program.grid()),
                                       program.semaphore("done"), std::max<int64_t>(input.rows() / output.rows(), 1)});
  for (const auto& [core, share] : plan.columns) {
    const Range columns = Range{share.first * kLeastShare, share.count * kLeastShare}.clipped(input.padded_width());
    program.buffer(core, "row", 1, element_size(input.dtype) * columns.count);
    program.reader(core, &ArgMaxScan::scan, plan, columns);
  }
}

}  // namespace tensim::kernels
