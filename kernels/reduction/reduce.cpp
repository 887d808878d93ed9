// Reductions along the width, the height or an outer dimension.
#include "kernels/common/passes.h"
#include "kernels/common/streams.h"
#include "kernels/reduction/reduction.h"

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

TensorSpec reduced(const TensorSpec& tensor, int dim) {
  Shape shape = tensor.shape;
  shape[dim] = 1;
  return with_shape(tensor, shape);
}

}  // namespace

// One device op for each dimension, innermost first. Only sums and products can combine whole tiles; for the rest an
// outer dimension is first swapped with the height.
void expand(const Reduce& params, Expansion& expansion) {
  const int added = std::max(2 - static_cast<int>(expansion.input().shape.size()), 0);
  TensorSpec current = expansion.to_layout(expansion.input(), Layout::Tile);
  current = with_shape(current, with_rank(current.shape, 2));
  const int height = static_cast<int>(current.shape.size()) - 2;
  const bool combines_tiles = params.function == ReduceFunction::Sum || params.function == ReduceFunction::Product;

  std::vector<int> dims = params.dims;
  std::ranges::sort(dims, std::greater<>());
  for (int dim : dims) {
    check_dim(expansion.input(), dim);
    const bool is_last =
        std::ranges::none_of(dims, [&](int other) { return other < dim && expansion.input().dim(other) > 1; });
    dim += expansion.input().shape.empty() ? 0 : added;
    if (current.shape[dim] == 1) continue;
    const bool swaps = dim < height && !combines_tiles;
    if (swaps) current = expansion.swap_dims(current, dim, height);
    const int along = swaps ? height : dim;
    TensorSpec partial = expansion.beside_output(reduced(current, along));
    // A sum over several dimensions is kept in float32 between them.
    if (params.function == ReduceFunction::Sum && expansion.input().dtype == DataType::BFloat16)
      partial.dtype = is_last ? DataType::BFloat16 : DataType::Float32;
    current = expansion.launch(Reduce{params.function, {along}}, {current}, partial);
    if (swaps) current = expansion.swap_dims(current, dim, height);
  }
  expansion.deliver(current);
}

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

Description describe(const Reduce& params, const OpSpec& op) {
  static constexpr std::array kNames = {"sum", "mean", "max", "min", "product"};
  const auto is_outer = [&](int dim) { return dim + 2 < std::ssize(op.inputs[0].shape); };
  const bool outer = std::ranges::all_of(params.dims, is_outer);
  return {outer ? "FastReduceNC" : "Reduce", kNames.at(static_cast<size_t>(params.function)),
          outer && params.function == ReduceFunction::Sum ? CheckedOn::Blackhole : CheckedOn::Neither};
}

}  // namespace tensim::kernels
