// Reductions along the width, the height or an outer dimension.

#include <algorithm>

#include "kernels/core/expansion.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/reduction/reduce/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

struct TileReduction {
  int64_t length = 1;  // Input tiles for each output tile.
  ReduceFunction function = ReduceFunction::Sum;
  std::optional<sim::ReduceAxis> axis;  // Unset: whole tiles are combined with each other.
  Cycles sfpu;                          // For each input tile.

  Kernel compute(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, int64_t outputs, int64_t block) const {
    const bool sums = function == ReduceFunction::Sum || function == ReduceFunction::Mean;
    for (int64_t output = 0; output < outputs; ++output) {
      core.tile_regs_acquire();
      for (int64_t done = 0; done < length; done += block) {
        co_await core.cb_wait_front(in, block);
        if (axis) {
          core.reduce_tiles(sums ? sim::ReduceOp::Sum : sim::ReduceOp::Max, *axis, in, block);
        } else {
          core.binary_tiles(sums ? sim::FpuOp::Add : sim::FpuOp::Multiply, in, in, block);
        }
        if (sfpu > Cycles()) core.sfpu_tiles(sfpu, block);
        core.cb_pop_front(in, block);
      }
      co_await core.cb_reserve_back(out, 1);
      core.pack_tiles(out, 1);
      core.cb_push_back(out, 1);
    }
  }

  // The scaler tile is mostly zeros, which the NoC copies in.
  static Kernel read(DataMover& core, Stream stream, Cycles scaler) {
    core.spend(scaler);
    co_await read_pages(core, std::move(stream));
  }
};

}  // namespace

void build(const Reduce& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (params.dims.empty() || !input.spec().tiled()) throw Error("a reduction needs a dimension and a tiled input");
  const Shape pages = page_shape(input.spec());
  const Shape strides = strides_of(pages);
  const int added = static_cast<int>(pages.size() - input.spec().shape.size());

  // Reduced dimensions go innermost, so each output's tiles are read one after another.
  std::vector<IndexMap::Axis> kept;
  std::vector<IndexMap::Axis> folded;
  TileReduction plan{.function = params.function};
  for (int dim = 0; dim < std::ssize(pages); ++dim) {
    const bool reduces = std::ranges::count(params.dims, dim - added) > 0;
    (reduces ? folded : kept).push_back({pages[dim], strides[dim]});
    if (!reduces) continue;
    plan.length *= pages[dim];
    if (dim + 2 >= std::ssize(pages))
      plan.axis = dim + 1 == std::ssize(pages) ? sim::ReduceAxis::Width : sim::ReduceAxis::Height;
  }
  if (folded.empty()) check_dim(input.spec(), params.dims[0]);
  kept.insert(kept.end(), folded.begin(), folded.end());
  const IndexMap page_of(kept);
  if (params.function == ReduceFunction::Min) plan.sfpu = sfpu_cost(program.board(), "neg");

  const int64_t block = plan.axis ? 1 : largest_divisor(plan.length, 8);
  const auto& reduction = program.keep(plan);
  const int64_t outputs = std::min(input.spec().pages() / plan.length, output.spec().pages());
  for (const auto& [core, share] : split_work(outputs, program.grid())) {
    CircularBuffer& in = program.buffer(core, "in", 2 * block, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, output.spec().dtype);
    program.reader(core, TileReduction::read,
                   Stream{input, {share.first * plan.length, share.count * plan.length}, in, block, page_of},
                   program.step("scaler_tile"));
    program.compute(core, &TileReduction::compute, reduction, in, out, share.count, block);
    program.writer(core, write_pages, Stream{output, share, out});
  }
}

}  // namespace tensim::kernels
