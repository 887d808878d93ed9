// The convolution itself: a matmul whose in0 each core gathers from its own halo, a row of the window at a time.

#include "kernels/conv/conv2d/geometry.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/conv/window_tables.h"
#include "kernels/core/multicast_group.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/matmul/block_compute.h"

namespace tensim::kernels {
namespace {

struct ConvCore {
  Program& program;
  const DeviceConv2d& params;
  const ConvGeometry& plan;
  int64_t row = 0;
  int64_t column = 0;
  const MulticastGroup* row_group = nullptr;     // Shares activations. Null if there is no need to.
  const MulticastGroup* column_group = nullptr;  // Shares weights. Null on a core without output.
  std::array<CircularBuffer*, 2> gathered{};
  CircularBuffer* image = nullptr;  // Null on a core without input.
  CircularBuffer* tilized = nullptr;
  CircularBuffer* result = nullptr;  // The shard, where the output has to be untilized first.
  // Where both RISCs gather into one buffer: there is room in it, and the second half is there.
  CircularBuffer* has_room = nullptr;
  CircularBuffer* has_half = nullptr;
  BlockCompute compute{};
  int64_t height_blocks = program.loop(plan.height_blocks);
  Cycles read_issue = program.step("conv_read");
  Cycles weight_step = program.step("conv_weight_tile");

  [[nodiscard]] int64_t depth() const { return plan.blocks.act_block_w; }

  // Where a window's row does not fill its tiles, the buffer is zeroed once.
  Kernel prepare(DataMover& core, int reader) const {
    if (image == nullptr || plan.rows_of(reader) == 0) co_return;
    if (params.tables_in_dram) co_await read_tables(core, program.board(), row, 1);
    if (plan.read_size * (plan.reads_per_pixel * kTileSide) == tile_size(plan.gathered_type) * depth()) co_return;
    const CircularBuffer& buffer = *gathered.at(reader);
    core.noc_async_copy_local(buffer.page_size() * buffer.pages() / kZeroRegion, kZeroRegion, read_issue);
    co_await core.noc_async_read_barrier();
  }

  Kernel read_windows(DataMover& core, int64_t rows, int64_t reads_per_pixel) const {
    core.noc_async_copy_local(rows * kTileSide * reads_per_pixel, plan.read_size, read_issue);
    co_await core.noc_async_read_barrier();
  }

  // With reuse, a row of the image keeps the windows of the row above, and reads only their new bottom row.
  Kernel gather_by_rows(DataMover& core, int reader) const {
    CircularBuffer& buffer = *gathered.at(reader);
    const bool reuses = plan.blocks.activation_reuse;
    for (int64_t tile_row = 0; tile_row < plan.rows_of(reader); ++tile_row) {
      if (!reuses) {
        co_await core.cb_reserve_back(buffer, depth());
      } else if (tile_row % plan.image_row == 0) {
        co_await core.cb_reserve_back(buffer, buffer.pages());
      }
      const int64_t spared = reuses && tile_row >= plan.image_row ? params.window.height.kernel : 1;
      co_await read_windows(core, 1, plan.reads_per_pixel / spared);
      core.cb_push_back(buffer, depth());
    }
  }

  Kernel gather_in_place(DataMover& core, int reader) const {
    if (reader == 1) {
      co_await core.cb_wait_front(*has_room, 1);
      core.cb_pop_front(*has_room, 1);
      co_await read_windows(core, plan.rows_of(1), plan.reads_per_pixel);
      core.cb_push_back(*has_half, 1);
      co_return;
    }
    co_await core.cb_reserve_back(*compute.in0, plan.act_tiles());
    if (plan.split_reader) core.cb_push_back(*has_room, 1);
    co_await read_windows(core, plan.rows_of(0), plan.reads_per_pixel);
    if (plan.split_reader) {
      co_await core.cb_wait_front(*has_half, 1);
      core.cb_pop_front(*has_half, 1);
    }
    core.cb_push_back(*compute.in0, plan.act_tiles());
  }

  Kernel gather(DataMover& core, int reader) const {
    if (plan.gathers_in_place()) {
      co_await gather_in_place(core, reader);
    } else if (plan.blocks.activation_reuse || plan.layout == MemoryLayout::WidthSharded) {
      co_await gather_by_rows(core, reader);
    } else {
      co_await core.cb_reserve_back(*gathered.at(reader), plan.rows_of(reader) * depth());
      co_await read_windows(core, plan.rows_of(reader), plan.reads_per_pixel);
      core.cb_push_back(*gathered.at(reader), plan.rows_of(reader) * depth());
    }
  }

  // The cores of a row take turns to multicast their channels once those are tilized.
  Kernel feed_activations(DataMover& core) const {
    co_await prepare(core, 0);
    for (int64_t step = 0; step < height_blocks * plan.window_steps; ++step) {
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
    for (int64_t tile_row = rows.first; tile_row < rows.end(); ++tile_row) {
      for (int64_t tile = column * plan.width; tile < (column + 1) * plan.width; ++tile) {
        core.spend(weight_step);
        tensor.read(core, tile_row % stored_rows * stored_columns + tile % stored_columns);
      }
    }
    co_await core.noc_async_read_barrier();
    co_await column_group->send(core, tensor.page_size() * (rows.count * plan.width));
  }

  Kernel feed_weights(DataMover& core) const {
    co_await prepare(core, 1);
    for (int64_t block = 0; block < height_blocks; ++block) {
      for (int64_t k_block = 0; k_block < compute.k_blocks; ++k_block) {
        if (plan.split_reader && image != nullptr && k_block % plan.slices == 0) co_await gather(core, 1);
        if (column_group == nullptr) continue;
        co_await core.cb_reserve_back(*compute.in1, plan.weight_tiles());
        if (block == 0 || !plan.weights_stay)
          co_await share(core, program.input(DeviceConv2d::Weight), {k_block * plan.weight_rows(), plan.weight_rows()});
        core.cb_push_back(*compute.in1, plan.weight_tiles());
      }
      if (block > 0 || compute.bias == nullptr) continue;
      co_await share(core, program.input(DeviceConv2d::Bias), {0, 1});
      core.cb_push_back(*compute.bias, plan.width);
    }
  }

  // Blackhole's fast tilize unpacks whole rows as a copy does. Wormhole's is what its board's cost describes.
  Kernel tilize_pixels(ComputeEngine& core, CircularBuffer& pixels, int64_t rows) const {
    const bool as_copy = params.fast_tilize && program.board().architecture == "blackhole" &&
                         plan.output_type != DataType::Float32 && !program.compute_config().dst_full_sync;
    if (!as_copy) {
      co_await tilize_rows(core, {pixels, *tilized, rows, depth(), program.dst_tiles()});
      co_return;
    }
    for (int64_t done = 0; done < rows; ++done)
      co_await run_pass(core, {.a = &pixels, .out = tilized}, depth(), program.dst_tiles());
  }

  // With reuse the readers' rows alternate, since neither has room for its half.
  Kernel tilize(ComputeEngine& core) const {
    core.reconfigure();
    const int64_t turn = plan.blocks.activation_reuse ? 1 : plan.rows_of(0);
    for (int64_t done = 0; done < plan.rows_of(0); done += turn) {
      for (const int reader : {0, 1}) {
        const int64_t rows = std::min(turn, plan.rows_of(reader) - done);
        if (rows > 0) co_await tilize_pixels(core, *gathered.at(reader), rows);
      }
    }
    core.reconfigure();
  }

  // Each tile goes through Dst alone, for all its taps or for one.
  Kernel multiply_depthwise(ComputeEngine& core, int64_t tap) const {
    const int64_t taps = std::max<int64_t>(depth() / plan.width, 1);
    CircularBuffer& target = tap + 1 == plan.window_steps ? *compute.out : *compute.partials;
    co_await core.cb_wait_front(*compute.in0, plan.act_tiles());
    co_await core.cb_wait_front(*compute.in1, plan.weight_tiles());
    for (int64_t tile = 0; tile < compute.height * compute.width; ++tile) {
      core.tile_regs_acquire();
      for (int64_t each = 0; each < taps; ++each) {
        core.reconfigure();
        core.binary_tiles(sim::FpuOp::Multiply, *compute.in0, *compute.in1, 1);
      }
      if (tap > 0) {
        co_await core.cb_wait_front(*compute.partials, 1);
        core.binary_tiles(sim::FpuOp::Add, *compute.partials, *compute.partials, 1);
        core.cb_pop_front(*compute.partials, 1);
      }
      co_await core.cb_reserve_back(target, 1);
      core.pack_tiles(target, 1);
      core.cb_push_back(target, 1);
    }
    core.cb_pop_front(*compute.in0, plan.act_tiles());
    core.cb_pop_front(*compute.in1, plan.weight_tiles());
  }

  Kernel multiply(ComputeEngine& core) const {
    for (int64_t block = 0; block < height_blocks; ++block) {
      for (int64_t k_block = 0; k_block < compute.k_blocks; ++k_block) {
        if (image != nullptr && k_block % plan.slices == 0) co_await tilize(core);
        if (column_group == nullptr) {
          co_await core.cb_wait_front(*compute.in0, plan.act_tiles());
          core.cb_pop_front(*compute.in0, plan.act_tiles());
        } else if (plan.depthwise) {
          co_await multiply_depthwise(core, k_block);
        } else {
          co_await compute.multiply(core, k_block);
        }
      }
      if (compute.bias != nullptr) co_await compute.add_bias(core);
      if (result != nullptr) {
        co_await untilize_rows(core, {*compute.out, *result, compute.height, compute.width, program.dst_tiles()});
      }
    }
  }

  void make_input_buffers(LogicalCore core) {
    program.buffer(core, "scratch", 1, kConvScratch);
    tilized = &program.buffer(core, "tilized", plan.act_tiles(), plan.output_type);
    compute.in0 =
        plan.multicasts ? &program.buffer(core, "activations", plan.multicast_buffer(), plan.output_type) : tilized;
    if (column >= plan.slices) return;
    image = &program.input_shard(core, program.input(), 1);
    for (const int reader : {0, 1}) {
      const int64_t pages = plan.gathered_buffer(reader);
      gathered.at(reader) = pages > 0 ? &program.buffer(core, "gathered", pages, plan.gathered_type) : compute.in0;
    }
    if (!plan.gathers_in_place() || !plan.split_reader) return;
    has_room = &program.alias(core, "room to gather", 1, plan.gathered_type);
    has_half = &program.alias(core, "second half", 1, plan.gathered_type);
  }

  void make_output_buffers(LogicalCore core) {
    compute.in1 = &program.buffer(core, "weights", plan.weight_buffer(), plan.weight_type);
    if (plan.has_bias)
      compute.bias = &program.buffer(core, "bias", plan.width, program.input(DeviceConv2d::Bias).spec().dtype);
    const int64_t block = compute.height * compute.width;
    compute.out = &program.output_shard(core, program.output(), block * plan.height_blocks);
    compute.partials = plan.partial_buffer() > 0 ? &program.buffer(core, "partials", block, plan.partial_type)
                                                 : &program.alias(core, "partials", block, plan.partial_type);
    if (plan.gives_rows)
      result = std::exchange(compute.out, &program.alias(core, "tiled output", block, plan.partial_type));
  }
};

// The kernels are on the whole rectangle that the multicasts reach.
void launch_on_box(Program& program, const MemoryConfig& memory) {
  const CoreRange box = memory.shard->bounding_box();
  for (int y = box.first.y; y <= box.last.y; ++y) {
    for (int x = box.first.x; x <= box.last.x; ++x) program.launch_on(LogicalCore{x, y});
  }
}

}  // namespace

void build(const DeviceConv2d& params, Program& program) {
  check_window(params.window);
  const auto& plan = program.keep(ConvGeometry(program.op(), program.board()));
  const ConvBlocks& blocks = params.blocks;
  if (blocks.act_block_h % blocks.out_subblock_h != 0 || plan.width % blocks.out_subblock_w != 0) {
    throw Error("a subblock of {}x{} does not divide the block of {}x{} tiles", blocks.out_subblock_h,
                blocks.out_subblock_w, blocks.act_block_h, plan.width);
  }
  const BlockCompute compute{
      .height = blocks.act_block_h,
      .width = plan.width,
      .depth = blocks.act_block_w,
      .k_blocks = plan.k_blocks(),
      .subblock = {blocks.out_subblock_h, blocks.out_subblock_w},
      .packer_accumulates = plan.packer_accumulates,
      .activation = fused_activation_cost(program.board(), params.activation),
  };

  const ShardGrid& shards = program.output().shards();
  const int64_t columns = std::max(shards.across(), plan.slices);
  const MemoryConfig& widest = (plan.slices > shards.across() ? program.input() : program.output()).spec().memory;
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
    const MulticastGroup* row_group = plan.multicasts ? group(activations, {row, 1}, {0, columns}) : nullptr;
    for (int64_t column = 0; column < columns; ++column) {
      const LogicalCore core = shard_core(widest, row, column);
      auto& worker = program.keep(ConvCore{program, params, plan, row, column, row_group, column_groups[column]});
      worker.compute = compute;
      worker.make_input_buffers(core);
      if (worker.column_group != nullptr) worker.make_output_buffers(core);
      program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &ConvCore::feed_activations, worker);
      program.mover(core, sim::Risc::Brisc, NocId::Noc0, &ConvCore::feed_weights, worker);
      program.compute(core, &ConvCore::multiply, worker);
    }
  }
  launch_on_box(program, widest);
  program.set_l1_advice("Use a smaller act_block_h, block sharding, or more slices of the image.");
}

}  // namespace tensim::kernels
