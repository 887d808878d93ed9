// A core has one block of input channels, some of output channels and a box of points. For each block of points it
// lays their windows out as rows and multiplies them. The core with the first input channels adds up the products.

#include <algorithm>

#include "kernels/conv/conv3d/op.h"
#include "kernels/core/streams.h"
#include "kernels/matmul/block_compute.h"

namespace tensim::kernels {
namespace {

using Box = std::array<Range, 3>;

// Of the cells of `box`, whose sides are `steps`, the `index`-th. The last dimension is the innermost.
Box nth_cell(const Box& box, ShapeRef steps, int64_t index) {
  Box cell;
  for (size_t dim = 3; dim-- > 0;) {
    const int64_t count = ceil_div(box.at(dim).count, steps[dim]);
    cell.at(dim) = Range{box.at(dim).first + index % count * steps[dim], steps[dim]}.clipped(box.at(dim).end());
    index /= count;
  }
  return cell;
}

int64_t cells_of(const Box& box, ShapeRef steps) {
  return ceil_div(box[0].count, steps[0]) * ceil_div(box[1].count, steps[1]) * ceil_div(box[2].count, steps[2]);
}

constexpr std::array<int64_t, 3> kOnePoint = {1, 1, 1};

struct VolumeCore {
  Program& program;
  const Conv3d& params;
  int64_t in_index = 0;
  Range out_blocks;
  Box box;
  std::vector<LogicalCore> team;  // For each block of input channels.
  Semaphore& ready;
  Semaphore& taken;
  CircularBuffer* rows = nullptr;
  CircularBuffer* others = nullptr;
  CircularBuffer* bias = nullptr;
  CircularBuffer* out = nullptr;
  BlockCompute product;

  [[nodiscard]] int64_t rounds() const { return program.input().spec().dim(0) * out_blocks.count; }
  [[nodiscard]] int64_t blocks() const { return cells_of(box, params.block); }
  [[nodiscard]] int64_t result_tiles() const { return product.height * product.width; }
  [[nodiscard]] Bytes point_size() const { return element_size(program.input().spec().dtype) * params.in_block; }

  // The input under a block, counted from its first window. Columns that the block before it had are moved, not read.
  Kernel fetch_windows(DataMover& core, int64_t batch, const Box& block) const {
    Box under;
    for (size_t dim = 0; dim < 3; ++dim)
      under.at(dim) = {0, (block.at(dim).count - 1) * params.axes[dim].stride + params.axes[dim].kernel};
    const WindowAxis& width = params.axes[2];
    const int64_t kept = block[2].first > box[2].first && width.dilation == 1 ? width.kernel - width.stride : 0;
    if (kept > 0) {
      core.noc_async_copy_local(under[0].count * under[1].count, point_size() * kept, program.step("local_read"));
      co_await core.noc_async_read_barrier();
      under[2] = {kept, under[2].count - kept};
    }
    for (int64_t index = 0; index < cells_of(under, kOnePoint); ++index) {
      const Box tap = nth_cell(under, kOnePoint, index);
      co_await core.room_to_read();
      if (const auto point = params.point_under(batch, {block[0].first, block[1].first, block[2].first},
                                                {tap[0].first, tap[1].first, tap[2].first})) {
        program.input().read(core, *point, point_size());
      } else {
        core.noc_async_copy_local(1, point_size(), program.step("local_read"));
      }
    }
    co_await core.noc_async_read_barrier();
  }

  // Each row of a window is one copy.
  Kernel read(DataMover& core) const {
    const int64_t kernel_width = params.axes[2].kernel;
    for (int64_t index = 0; index < rounds() * blocks(); ++index) {
      const Box block = nth_cell(box, params.block, index % blocks());
      co_await fetch_windows(core, index / blocks() / out_blocks.count, block);
      for (int64_t row = 0; row < product.height; ++row) {
        const int64_t windows = Range{row * kTileSide, kTileSide}.clipped(cells_of(block, kOnePoint)).count;
        co_await core.cb_reserve_back(*rows, product.depth);
        if (windows > 0 && params.taps() > 1)
          core.noc_async_copy_local(windows * params.taps() / kernel_width, point_size() * kernel_width,
                                    program.step("local_read"));
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*rows, product.depth);
      }
    }
  }

  Kernel finish_block(ComputeEngine& core) const {
    CircularBuffer* const sums = product.out;
    for (size_t other = 1; other < team.size(); ++other) {
      core.reconfigure();
      co_await run_pass(core, {.op = TileOp::Add, .a = sums, .b = others, .b_use = Use::Consume, .out = sums},
                        result_tiles(), 1);
    }
    if (bias != nullptr) {
      co_await core.cb_wait_front(*bias, product.width);
      core.reconfigure();
      co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = sums, .b = bias, .out = sums}, result_tiles(), 1);
    }
    core.reconfigure();
    co_await untilize_rows(core, {*sums, *out, product.height, product.width, program.dst_tiles()});
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t index = 0; index < rounds() * blocks(); ++index) {
      core.reconfigure();
      co_await tilize_rows(core, {*rows, *product.in0, product.height, product.depth, program.dst_tiles()});
      core.reconfigure();
      co_await product.multiply(core, 0);
      if (in_index == 0) co_await finish_block(core);
      if (bias != nullptr && (index + 1) % blocks() == 0) core.cb_pop_front(*bias, product.width);
    }
  }

  Kernel hand_over(DataMover& core) const {
    co_await core.cb_wait_front(*product.out, result_tiles());
    core.noc_semaphore_inc(ready, team[0]);
    co_await core.noc_semaphore_wait(taken, 1);
    core.cb_pop_front(*product.out, result_tiles());
  }

  Kernel write_block(DataMover& core, int64_t batch, int64_t out_index, const Box& block) const {
    if (team.size() > 1) co_await core.noc_semaphore_wait(ready, std::ssize(team) - 1);
    for (const LogicalCore other : std::span(team).subspan(1)) {
      co_await core.cb_reserve_back(*others, result_tiles());
      core.noc_async_read(core.l1_of(other), others->page_size() * result_tiles());
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*others, result_tiles());
      core.noc_semaphore_inc(taken, other);
    }
    TensorPages& output = program.output();
    const TensorSpec& spec = output.spec();
    const Bytes size =
        element_size(spec.dtype) * Range{out_index * params.out_block, params.out_block}.clipped(spec.dim(-1)).count;
    co_await core.cb_wait_front(*out, result_tiles());
    for (int64_t index = 0; index < cells_of(block, kOnePoint); ++index) {
      const Box at = nth_cell(block, kOnePoint, index);
      output.write(core, ((batch * spec.dim(1) + at[0].first) * spec.dim(2) + at[1].first) * spec.dim(3) + at[2].first,
                   size);
    }
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(*out, result_tiles());
  }

  // The weights stay for a whole round. The product pops them after each block, so they are pushed once for each.
  Kernel write(DataMover& core) const {
    TensorPages& weights = program.input(Conv3d::Weight);
    const TileMatrix matrix{&weights, 0, weights.spec().height_tiles(), weights.spec().width_tiles()};
    const int64_t tiles = product.depth * product.width;
    for (int64_t round = 0; round < rounds(); ++round) {
      const int64_t out_index = out_blocks.first + round % out_blocks.count;
      const Range columns{out_index * product.width, product.width};
      co_await core.cb_reserve_back(*product.in1, tiles * blocks());
      matrix.read(core, {in_index * product.depth, product.depth}, columns);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*product.in1, tiles * blocks());
      if (bias != nullptr) co_await read_pages(core, {program.input(Conv3d::Bias), columns, *bias, product.width});
      for (int64_t index = 0; index < blocks(); ++index) {
        if (in_index > 0) {
          co_await hand_over(core);
        } else {
          co_await write_block(core, round / out_blocks.count, out_index, nth_cell(box, params.block, index));
        }
      }
    }
  }
};

void start_volume_core(Program& program, VolumeCore& plan) {
  const Conv3d& params = plan.params;
  const LogicalCore core = plan.team[plan.in_index];
  const DataType dtype = program.input().spec().dtype;
  BlockCompute& product = plan.product;
  product.height = ceil_div(volume(params.block), kTileSide);
  product.width = params.out_block / kTileSide;
  product.depth = ceil_div(params.taps() * params.in_block, kTileSide);
  product.subblock = choose_subblock(1, product.width, program.dst_tiles());
  const int64_t weights = product.depth * product.width;
  const DataType weight_type = program.op().input(Conv3d::Weight).dtype;
  const int64_t held = std::min(volume(params.block), 2 * kTileSide);
  program.buffer(core, "windows", held, plan.point_size() * params.taps());
  program.buffer(core, "weights", weights, weight_type);
  plan.rows = &program.alias(core, "rows", ceil_div(held, kTileSide) * product.depth, dtype);
  product.in0 = &program.buffer(core, "tiles", product.depth, dtype);
  if (product.height > 1) product.in0 = &program.alias(core, "all tiles", product.height * product.depth, dtype);
  product.in1 = &program.alias(core, "weights for each block", weights * plan.blocks(), weight_type);
  product.out = &program.buffer(core, "sums", plan.result_tiles() + 1, program.intermediate_type());
  product.partials = product.out;
  plan.others = &program.buffer(core, "other sums", plan.result_tiles(), program.intermediate_type());
  plan.out = &program.buffer(core, "out", plan.result_tiles(), program.output().spec().dtype);
  if (plan.in_index == 0 && program.op().has(Conv3d::Bias))
    plan.bias = &program.buffer(core, "bias", product.width, program.op().input(Conv3d::Bias).dtype);
  program.reader(core, &VolumeCore::read, plan);
  program.compute(core, &VolumeCore::compute, plan);
  program.writer(core, &VolumeCore::write, plan);
}

}  // namespace

// The cores go first to the input channels, and those that are left to the output channels, time, height and width.
void build(const Conv3d& params, Program& program) {
  if (params.axes.size() != 3 || params.block.size() != 3 || std::ranges::min(params.block) < 1 ||
      params.in_block < 1 || params.out_block < kTileSide)
    throw Error("a convolution of volumes needs three axes, and blocks that hold something");
  const GridSize grid = params.grid.value_or(program.grid());
  const int64_t in_blocks = ceil_div(program.input().spec().dim(-1), params.in_block);
  if (grid.x > program.grid().x || grid.y > program.grid().y || in_blocks > grid.cores())
    throw Error("its grid must lie within the chip's, and have a core for each of the {} blocks of input channels",
                in_blocks);
  int64_t spare = grid.cores() / in_blocks;
  const auto share_of = [&](int64_t units) {
    const int64_t parts = std::min(units, spare);
    spare /= parts;
    return ceil_div(units, parts);
  };
  const int64_t out_blocks = ceil_div(program.output().spec().dim(-1), params.out_block);
  const int64_t out_share = share_of(out_blocks);
  Box whole;
  Shape sides;
  for (size_t dim = 0; dim < 3; ++dim) {
    whole.at(dim) = {0, program.output().spec().dim(static_cast<int>(dim) + 1)};
    sides.push_back(share_of(ceil_div(whole.at(dim).count, params.block[dim])) * params.block[dim]);
  }
  const int64_t boxes = cells_of(whole, sides);
  const int64_t teams = ceil_div(out_blocks, out_share) * boxes;
  Semaphore& ready = program.semaphore("ready");
  Semaphore& taken = program.semaphore("taken");
  program.launch_on(grid);
  for (int64_t index = 0; index < teams; ++index) {
    std::vector<LogicalCore> team(in_blocks);
    for (int64_t member = 0; member < in_blocks; ++member)
      team[member] = nth_core(member * teams + index, grid, CoreOrder::AlongRows);
    const Range own = Range{index / boxes * out_share, out_share}.clipped(out_blocks);
    for (int64_t member = 0; member < in_blocks; ++member)
      start_volume_core(program, program.keep(VolumeCore{program, params, member, own,
                                                         nth_cell(whole, sides, index % boxes), team, ready, taken}));
  }
  program.set_l1_advice("Use smaller blocks.");
}

}  // namespace tensim::kernels
