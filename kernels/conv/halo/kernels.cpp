// Each core pushes its pixels to every core whose windows touch them, and fills its own padding.

#include "kernels/conv/halo/op.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/conv/window_tables.h"
#include "kernels/core/passes.h"

namespace tensim::kernels {
namespace {

struct Push {
  Range pixels;  // Within the sender's shard.
  int64_t to_row = 0;
  int64_t to_pixel = 0;  // Within the receiver's.
};

// The tables that the host builds for one row of shards.
struct Tables {
  std::vector<Push> pushes;
  std::vector<Range> padding;
};

struct HaloCore {
  Program& program;
  const Halo& params;
  const Tables& tables;
  int64_t down = 0;
  int64_t across = 0;
  std::array<CircularBuffer*, 2> untilized{};  // Blocks of 32 pixels alternate between the RISCs.

  [[nodiscard]] const ShardSpec& shard() const { return *program.input().spec().memory.shard; }
  [[nodiscard]] Bytes pixel() const { return element_size(program.output().spec().dtype) * shard().width; }

  void note_output(int64_t row, Range pixels) const {
    TensorPages& output = program.output();
    const int64_t height = output.shards().height();
    output.note(Range{row * height + pixels.first, pixels.count}.clipped(output.spec().rows()),
                Range{across * shard().width, shard().width}.clipped(output.spec().padded_width()));
  }

  void push(DataMover& core, const Push& push, Cycles step) const {
    core.spend(step);
    core.noc_async_write(core.l1_of(shard_core(program.input().spec().memory, push.to_row, across)),
                         pixel() * push.pixels.count);
    note_output(push.to_row, {push.to_pixel, push.pixels.count});
  }

  // Zeros are copied from a region that the firmware keeps. Another value is copied from one pixel, filled first.
  void fill_padding(DataMover& core, size_t half) const {
    const Bytes source = params.pads_with_zeros ? kZeroRegion : pixel();
    const int64_t per_read = std::max<int64_t>(source / pixel(), 1);
    if (!params.pads_with_zeros) core.spend(program.step("element_store") * shard().width);
    for (size_t run = half; run < tables.padding.size(); run += 2) {
      const int64_t count = tables.padding[run].count;
      core.spend(program.step("halo_run"));
      core.noc_async_copy_local((count / per_read + count % per_read) * ceil_div(pixel().count, source.count),
                                std::min(pixel() * std::min(per_read, count), source), program.step("local_read"));
      note_output(down, tables.padding[run]);
    }
  }

  Kernel gather(DataMover& core, size_t half) const {
    if (params.tables_in_dram) co_await read_tables(core, program.board(), down, 2);
    fill_padding(core, half);
    const Cycles step = program.step("halo_run");
    if (CircularBuffer* const blocks = untilized.at(half)) {
      const int64_t width = shard().width / kTileSide;
      for (int64_t first = kTileSide * static_cast<int64_t>(half); first < shard().height; first += 2 * kTileSide) {
        co_await core.cb_wait_front(*blocks, width);
        for (const Push& whole : tables.pushes) {
          const Range part = whole.pixels.overlap({first, kTileSide});
          if (part.count > 0) push(core, {part, whole.to_row, whole.to_pixel + part.first - whole.pixels.first}, step);
        }
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(*blocks, width);
      }
    } else {
      for (size_t i = half; i < tables.pushes.size(); i += 2) push(core, tables.pushes[i], step);
    }
    co_await core.noc_async_read_barrier();
    co_await core.noc_async_write_barrier();
  }

  Kernel untilize(ComputeEngine& core, CircularBuffer& in) const {
    for (int64_t block = 0; block < shard().height / kTileSide; ++block) {
      co_await untilize_rows(core, {in, *untilized.at(block % 2), 1, shard().width / kTileSide, program.dst_tiles()});
    }
  }
};

std::vector<Tables> make_tables(const Halo& halo, const ShardSpec& input, int64_t output_rows_per_core) {
  const int64_t input_rows_per_core = input.height;
  const Window& window = halo.window;
  const int64_t stored =
      window.batch * ceil_div(window.height.input, halo.spacing[0]) * ceil_div(window.width.input, halo.spacing[1]);
  const int64_t receivers = ceil_div(window.output_pixels(), output_rows_per_core);
  const int64_t rows = std::max(receivers, ceil_div(stored, input_rows_per_core));
  if (const int64_t cores = std::ssize(input.cores()); rows > cores)
    throw Error("the sliding window's image needs {} rows of shards, and its input lies on {} cores", rows, cores);
  std::vector<Tables> tables(rows);
  for (int64_t row = 0; row < receivers; ++row) {
    const Range outputs = Range{row * output_rows_per_core, output_rows_per_core}.clipped(window.output_pixels());
    int64_t filled = 0;
    for_each_run(window, halo.spacing, padded_pixels_for(window, outputs), [&](int64_t source, int64_t count) {
      if (source < 0) tables[row].padding.push_back({filled, count});
      for (int64_t at = source; source >= 0 && at < source + count; at = round_up(at + 1, input_rows_per_core)) {
        const Range pixels = Range{at % input_rows_per_core, source + count - at}.clipped(input_rows_per_core);
        tables[at / input_rows_per_core].pushes.push_back({pixels, row, filled + at - source});
      }
      filled += count;
    });
  }
  return tables;
}

}  // namespace

void build(const Halo& params, Program& program) {
  check_window(params.window);
  if (params.spacing.size() != 2 || std::ranges::min(params.spacing) < 1)
    throw Error("a halo needs two positive spacings");
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  const ShardGrid& shards = input.shards();
  const ShardSpec& spec = *input.spec().memory.shard;
  const int64_t grid_rows =
      input.spec().memory.layout == MemoryLayout::HeightSharded ? std::ssize(spec.cores()) : shards.down();
  const int64_t output_rows = params.output_rows_per_core > 0
                                  ? params.output_rows_per_core
                                  : round_up(ceil_div(params.window.output_pixels(), grid_rows), kTileSide);
  const auto& tables = program.keep(make_tables(params, spec, output_rows));

  for (int64_t i = 0; i < std::ssize(tables) * shards.across(); ++i) {
    const int64_t down = i / shards.across();
    const LogicalCore core = shard_core(input.spec().memory, down, i % shards.across());
    auto& plan = program.keep(HaloCore{program, params, tables[down], down, i % shards.across()});
    program.buffer(core, "padding", 2, plan.pixel());
    if (input.spec().tiled()) {
      for (CircularBuffer*& blocks : plan.untilized) {
        blocks = &program.buffer(core, "untilized", 2 * shards.width(), program.output().spec().dtype);
      }
      program.compute(core, &HaloCore::untilize, plan, program.input_shard(core, input, shards.tiles()));
    } else {
      for (const Push& push : tables[down].pushes) {
        input.note({down * spec.height + push.pixels.first, push.pixels.count}, shards.at(0, plan.across).columns);
      }
    }
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &HaloCore::gather, plan, size_t{0});
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &HaloCore::gather, plan, size_t{1});
  }
  for (const LogicalCore core : spec.cores()) program.launch_on(core);
}

}  // namespace tensim::kernels
