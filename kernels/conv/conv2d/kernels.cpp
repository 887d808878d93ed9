// The convolution itself: a matmul whose in0 each core gathers from its own halo, a row of the window at a time.

#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/core/multicast_group.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/matmul/block_compute.h"

namespace tensim::kernels {
namespace {

struct ConvPlan {
  ConvPlan(const DeviceConv2d& params, Program& program)
      : blocks(params.blocks),
        height_blocks(ceil_div(ceil_div(program.output().spec().memory.shard->height, kTileSide), blocks.act_block_h)),
        width(ceil_div(program.output().spec().memory.shard->width, kTileSide)),
        slices(program.input().shards().across()),
        block_sharded(program.output().spec().memory.layout != MemoryLayout::HeightSharded) {
    const Window& window = params.window;
    const int64_t channels = program.input().spec().memory.shard->width;
    const int64_t row_tiles = ceil_div(window.width.kernel * channels, kTileSide);
    // A block of K is one row of the window, or all of them.
    window_steps = blocks.act_block_w > row_tiles || blocks.full_inner_dim ? 1 : window.height.kernel;
    const bool dilated = window.width.dilation > 1;
    reads_per_pixel = window.height.kernel / window_steps * (dilated ? window.width.kernel : 1);
    read_size = element_size(program.input().spec().dtype) * (channels * (dilated ? 1 : window.width.kernel));
    read_issue = program.step("conv_read");
    weights_stay = !block_sharded && height_blocks > 1;
    split_reader = blocks.act_block_h > 1 && blocks.split_reader.value_or(split_pays(program));
  }

  ConvBlocks blocks;
  int64_t height_blocks;
  int64_t width;
  int64_t slices;  // Of the input's channels.
  bool block_sharded;
  int64_t window_steps = 1;
  int64_t reads_per_pixel = 1;
  Bytes read_size;
  Cycles read_issue;
  bool weights_stay = false;
  bool split_reader = false;  // The weights' RISC gathers half of each block.

  [[nodiscard]] int64_t act_tiles() const { return blocks.act_block_h * blocks.act_block_w; }
  [[nodiscard]] int64_t weight_tiles() const { return blocks.act_block_w * width; }
  [[nodiscard]] int64_t rows_of(int reader) const {
    if (!split_reader) return reader == 0 ? blocks.act_block_h : 0;
    return (blocks.act_block_h + 1 - reader) / 2;
  }

 private:
  // TTNN splits the gather if that shortens a block, by a rough estimate of its three parts.
  [[nodiscard]] bool split_pays(Program& program) const {
    const sim::Board& board = program.board();
    const Cycles gather =
        std::max(read_issue, read_size / board.noc.link_rate) * (blocks.act_block_h * kTileSide * reads_per_pixel);
    const Cycles weights =
        (program.input(DeviceConv2d::Weight).page_size() / board.noc.link_rate) * (2 * weight_tiles());
    const Cycles tilize = board.compute.tilize_unpack * act_tiles();
    return !block_sharded && gather * 0.5 + std::max(weights, tilize) < std::max(gather + tilize, weights);
  }
};

struct ConvCore {
  Program& program;
  const ConvPlan& plan;
  int64_t column = 0;
  const MulticastGroup* row_group = nullptr;     // Shares activations. Null if height-sharded.
  const MulticastGroup* column_group = nullptr;  // Shares weights. Null on a core without output.
  std::array<CircularBuffer*, 2> gathered{};
  CircularBuffer* image = nullptr;  // Null on a core without input.
  CircularBuffer* tilized = nullptr;
  CircularBuffer* result = nullptr;  // The shard, where the output has to be untilized first.
  BlockCompute compute{};

  Kernel gather(DataMover& core, int reader) const {
    const int64_t rows = plan.rows_of(reader);
    co_await core.cb_reserve_back(*gathered.at(reader), rows * plan.blocks.act_block_w);
    core.noc_async_copy_local(rows * kTileSide * plan.reads_per_pixel, plan.read_size, plan.read_issue);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*gathered.at(reader), rows * plan.blocks.act_block_w);
  }

  // Block-sharded, the cores of a row take turns to multicast their channels once those are tilized.
  Kernel feed_activations(DataMover& core) const {
    for (int64_t step = 0; step < plan.height_blocks * plan.window_steps; ++step) {
      if (image != nullptr) co_await gather(core, 0);
      for (int64_t slice = 0; slice < plan.slices && row_group != nullptr; ++slice) {
        co_await core.cb_reserve_back(*compute.in0, plan.act_tiles());
        if (slice == column) {
          co_await core.cb_wait_front(*tilized, plan.act_tiles());
          co_await row_group->send(core, tilized->page_size() * plan.act_tiles(), /*to_self=*/true);
        } else {
          co_await row_group->receive(core, row_group->members()[slice]);
        }
        core.cb_push_back(*compute.in0, plan.act_tiles());
      }
      if (row_group != nullptr && image != nullptr) core.cb_pop_front(*tilized, plan.act_tiles());
    }
    if (image != nullptr) core.cb_pop_front(*image, 1);
  }

  Kernel share(DataMover& core, TensorPages& tensor, Range rows) const {
    if (core.core() != column_group->members().front()) {
      co_await column_group->receive(core, column_group->members().front());
      co_return;
    }
    const int64_t stored_rows = tensor.spec().rows() / kTileSide;
    const int64_t stored_columns = tensor.spec().width_tiles();
    // Padding for the grid makes the blocks cover a little more than the matrix holds.
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t tile = column * plan.width; tile < (column + 1) * plan.width; ++tile) {
        core.spend(weight_step);
        tensor.read(core, row % stored_rows * stored_columns + tile % stored_columns);
      }
    }
    co_await core.noc_async_read_barrier();
    co_await column_group->send(core, tensor.page_size() * (rows.count * plan.width));
  }

  Kernel feed_weights(DataMover& core) const {
    for (int64_t block = 0; block < plan.height_blocks; ++block) {
      for (int64_t k_block = 0; k_block < compute.k_blocks; ++k_block) {
        if (plan.split_reader && image != nullptr && k_block % plan.slices == 0) co_await gather(core, 1);
        if (column_group == nullptr) continue;
        co_await core.cb_reserve_back(*compute.in1, plan.weight_tiles());
        if (block == 0 || !plan.weights_stay)
          co_await share(core, program.input(DeviceConv2d::Weight), {k_block * compute.depth, compute.depth});
        core.cb_push_back(*compute.in1, plan.weight_tiles());
      }
      if (block > 0 || compute.bias == nullptr) continue;
      co_await share(core, program.input(DeviceConv2d::Bias), {0, 1});
      core.cb_push_back(*compute.bias, plan.width);
    }
  }

  Kernel tilize(ComputeEngine& core) const {
    core.reconfigure();
    for (const int reader : {0, 1}) {
      if (plan.rows_of(reader) == 0) continue;
      co_await tilize_rows(core,
                           {*gathered.at(reader), *tilized, plan.rows_of(reader), compute.depth, program.dst_tiles()});
    }
    core.reconfigure();
  }

  Kernel multiply(ComputeEngine& core) const {
    for (int64_t block = 0; block < plan.height_blocks; ++block) {
      for (int64_t k_block = 0; k_block < compute.k_blocks; ++k_block) {
        if (image != nullptr && k_block % plan.slices == 0) co_await tilize(core);
        if (column_group != nullptr) {
          co_await compute.multiply(core, k_block);
        } else {
          co_await core.cb_wait_front(*compute.in0, plan.act_tiles());
          core.cb_pop_front(*compute.in0, plan.act_tiles());
        }
      }
      if (compute.bias != nullptr) co_await compute.add_bias(core);
      if (result != nullptr) {
        co_await untilize_rows(core, {*compute.out, *result, compute.height, compute.width, program.dst_tiles()});
      }
    }
  }

  Cycles weight_step = program.step("conv_weight_tile");

  void make_input_buffers(LogicalCore core) {
    const DataType tiles = program.output().spec().dtype;
    const int64_t depth = plan.blocks.act_double_buffer ? 2 : 1;
    if (column < plan.slices) {
      image = &program.input_shard(core, program.input(), 1);
      for (const int reader : {0, 1}) {
        const int64_t pages = plan.rows_of(reader) * plan.blocks.act_block_w * (plan.block_sharded ? 1 : depth);
        if (pages > 0) gathered.at(reader) = &program.buffer(core, "gathered", pages, program.input().spec().dtype);
      }
    }
    tilized = &program.buffer(core, "tilized", plan.act_tiles(), tiles);
    compute.in0 = plan.block_sharded ? &program.buffer(core, "activations", depth * plan.act_tiles(), tiles) : tilized;
  }

  void make_output_buffers(LogicalCore core) {
    TensorPages& output = program.output();
    const int64_t held = plan.weights_stay ? compute.k_blocks : plan.blocks.weights_double_buffer ? 2 : 1;
    compute.in1 =
        &program.buffer(core, "weights", held * plan.weight_tiles(), program.input(DeviceConv2d::Weight).spec().dtype);
    if (program.op().has(DeviceConv2d::Bias)) {
      compute.bias = &program.buffer(core, "bias", plan.width, program.input(DeviceConv2d::Bias).spec().dtype);
    }
    const int64_t block = compute.height * compute.width;
    compute.out = &program.output_shard(core, output, block * plan.height_blocks);
    if (!output.spec().tiled()) {
      result = std::exchange(compute.out, &program.buffer(core, "tiled output", block, output.spec().dtype));
    }
    compute.add_partials(program, core);
  }
};

}  // namespace

void build(const DeviceConv2d& params, Program& program) {
  check_window(params.window);
  const TensorSpec& output = program.output().spec();
  if (!output.in_l1_shards() || !program.input().spec().in_l1_shards()) {
    throw Error("the convolution's device op needs a sharded input and output");
  }
  const ConvBlocks& blocks = params.blocks;
  if (std::min({blocks.act_block_h, blocks.act_block_w, blocks.out_subblock_h, blocks.out_subblock_w}) < 1) {
    throw Error("a convolution's blocks must be at least one tile each way");
  }
  const auto& plan = program.keep(ConvPlan(params, program));
  if (blocks.act_block_h % blocks.out_subblock_h != 0 || plan.width % blocks.out_subblock_w != 0) {
    throw Error("a subblock of {}x{} does not divide the block of {}x{} tiles", blocks.out_subblock_h,
                blocks.out_subblock_w, blocks.act_block_h, plan.width);
  }
  const int64_t k_blocks = plan.window_steps * plan.slices;
  const BlockCompute compute{
      .height = blocks.act_block_h,
      .width = plan.width,
      .depth = blocks.act_block_w,
      .k_blocks = k_blocks,
      .subblock = {blocks.out_subblock_h, blocks.out_subblock_w},
      .packer_accumulates =
          program.compute_config().packer_l1_acc && k_blocks > (program.op().has(DeviceConv2d::Bias) ? 1 : 2),
      .activation = fused_activation_cost(program.board(), params.activation),
  };

  const ShardGrid& shards = program.output().shards();
  const int64_t columns = std::max(shards.across(), plan.slices);
  const MemoryConfig& widest = (plan.slices > shards.across() ? program.input().spec() : output).memory;
  const auto group = [&](MulticastGroup::Semaphores semaphores, Range rows, Range across) {
    std::vector<LogicalCore> cores;
    cores.reserve(rows.count * across.count);
    for (int64_t i = 0; i < rows.count * across.count; ++i) {
      cores.push_back(shard_core(widest, rows.first + i / across.count, across.first + i % across.count));
    }
    return &program.keep(MulticastGroup(program.board(), semaphores, cores));
  };
  const auto activations = MulticastGroup::semaphores(program, "activations");
  const auto weights = MulticastGroup::semaphores(program, "weights");
  std::vector<const MulticastGroup*> column_groups(columns);
  for (int64_t column = 0; column < shards.across(); ++column)
    column_groups[column] = group(weights, {0, shards.down()}, {column, 1});

  for (int64_t row = 0; row < shards.down(); ++row) {
    const MulticastGroup* row_group = plan.block_sharded ? group(activations, {row, 1}, {0, columns}) : nullptr;
    for (int64_t column = 0; column < columns; ++column) {
      const LogicalCore core = shard_core(widest, row, column);
      auto& worker = program.keep(ConvCore{program, plan, column, row_group, column_groups[column]});
      worker.compute = compute;
      worker.make_input_buffers(core);
      if (worker.column_group != nullptr) worker.make_output_buffers(core);
      program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &ConvCore::feed_activations, worker);
      program.mover(core, sim::Risc::Brisc, NocId::Noc0, &ConvCore::feed_weights, worker);
      program.compute(core, &ConvCore::multiply, worker);
    }
  }
  program.set_l1_advice("Use a smaller act_block_h, block sharding, or more slices of the image.");
}

}  // namespace tensim::kernels
