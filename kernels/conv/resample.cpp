// Upsampling and grid sample.
#include "kernels/common/streams.h"
#include "kernels/conv/conv.h"
#include "kernels/conv/pixel_reduction.h"
#include "kernels/indexing/scattered.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kCorners = 4;

// Each input pixel is read once, and written to every output pixel that it becomes.
Kernel write_copies(DataMover& core, Program& program, Upsample params, CircularBuffer& buffer, Range pixels) {
  const int64_t width = program.input().spec().dim(-2);
  for (int64_t pixel = pixels.first; pixel < pixels.end(); ++pixel) {
    co_await core.cb_wait_front(buffer, 1);
    for (int64_t down = 0; down < params.scale_h; ++down) {
      const int64_t first = ((pixel / width * params.scale_h + down) * width + pixel % width) * params.scale_w;
      for (int64_t across = 0; across < params.scale_w; ++across) program.output().write(core, first + across);
    }
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(buffer, 1);
  }
}

// Sharded, each RISC makes half of the core's output pixels by a read each.
Kernel copy_in_shard(DataMover& core, Program& program, const Shard& shard, Range rows) {
  core.noc_async_copy_local(rows.count, element_size(program.output().spec().dtype) * shard.columns.count,
                            program.board().risc.read_issue);
  co_await core.noc_async_read_barrier();
  program.output().note(rows, shard.columns);
}

// Each point is a weighted sum of four pixels, fetched under one barrier.
struct Sampler {
  Program& program;
  PixelReduction plan;
  Range rows;                  // Of the output.
  int64_t points_per_row = 1;  // Their channels lie side by side.
  TensorPages* grid = nullptr;
  Cycles weights;
  std::function<int64_t(int64_t point)> corner_of;

  Kernel read(DataMover& core) const {
    TensorPages& image = program.input();
    const int64_t width = image.spec().dim(-2);
    const int64_t group = plan.group_tiles() * kTileSide;
    for (int64_t point = rows.first * points_per_row; point < rows.end() * points_per_row; ++point) {
      if (grid != nullptr && point % points_per_row == 0) {
        grid->read(core, point / points_per_row % grid->spec().pages());
        co_await core.noc_async_read_barrier();
      }
      core.spend(weights);
      const int64_t corner = corner_of(point);
      for (int64_t channel = 0; channel < plan.channels; channel += group) {
        co_await core.cb_reserve_back(*plan.in[0], 1);
        const Bytes size = element_size(image.spec().dtype) * std::min(group, plan.channels - channel);
        for (const int64_t step : {int64_t{0}, int64_t{1}, width, width + 1}) {
          image.read(core, (corner + step) % image.spec().pages(), size, channel);
        }
        co_await core.noc_async_read_barrier();
        core.cb_push_back(*plan.in[0], 1);
      }
    }
  }

  Kernel write(DataMover& core) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      co_await core.cb_wait_front(*plan.rows, points_per_row);
      program.output().write(core, row);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*plan.rows, points_per_row);
    }
  }
};

void launch_samplers(Program& program, Sampler prototype) {
  program.set_compute({});
  const TensorSpec& image = program.input().spec();
  const TensorSpec& output = program.output().spec();
  if (image.tiled() || output.tiled()) throw Error("sampling needs row-major tensors");
  prototype.points_per_row = std::max<int64_t>(output.dim(-1) / image.dim(-1), 1);
  for (const auto& [core, rows] : split_work(output.volume() / output.dim(-1), program.grid())) {
    auto& sampler = program.keep(prototype);
    sampler.rows = rows;
    PixelReduction& plan = sampler.plan;
    plan = {rows.count * sampler.points_per_row, kCorners, image.dim(-1), sim::ReduceOp::Sum};
    plan.in[0] = &program.buffer(core, "corners", 2, plan.chunk_size());
    plan.rows = &program.buffer(core, "points", 2 * sampler.points_per_row, image.page_size());
    program.reader(core, &Sampler::read, sampler);
    program.compute(core, &PixelReduction::run, plan, program);
    program.writer(core, &Sampler::write, sampler);
  }
}

// After a halo, all four pixels are in the core's own L1. The two RISCs take turns.
Kernel read_local_corners(DataMover& core, Program& program, const PixelReduction& plan, int turn) {
  const Cycles weights = program.step("bilinear_weights");
  const Cycles issue = program.step("local_read");
  for (int64_t pixel = turn; pixel < plan.pixels; pixel += 2) {
    core.spend(weights);
    for (int64_t group = 0; group < plan.groups(); ++group) {
      co_await core.cb_reserve_back(*plan.in.at(turn), 1);
      core.noc_async_copy_local(kCorners, Bytes(plan.chunk_size().count / kCorners), issue);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*plan.in.at(turn), 1);
    }
  }
}

void interpolate_in_shards(Program& program) {
  program.set_compute({});
  for (const auto& [core, pixels, channels] : program.output().shards().all()) {
    auto& plan = program.keep(PixelReduction{pixels.count, kCorners, channels.count, sim::ReduceOp::Sum});
    for (CircularBuffer*& in : plan.in) in = &program.buffer(core, "corners", 2, plan.chunk_size());
    plan.rows = &program.output_shard(core, program.output(), pixels.count);
    program.reader(core, read_local_corners, program, plan, 0);
    program.writer(core, read_local_corners, program, plan, 1);
    program.compute(core, &PixelReduction::run, plan, program);
  }
  program.input().note_all_shards();
}

}  // namespace

void expand(const Upsample& params, Expansion& expansion) { expansion.launch_row_major(params); }

void build(const Upsample& params, Program& program) {
  TensorPages& input = program.input();
  const TensorSpec& output = program.output().spec();
  if (input.spec().tiled() || params.scale_h < 1 || params.scale_w < 1) {
    throw Error("upsampling needs a row-major input and whole factors");
  }
  const bool in_shards = input.spec().in_l1_shards() && output.in_l1_shards();
  if (params.bilinear && in_shards) {
    interpolate_in_shards(program);
  } else if (params.bilinear) {
    const int64_t width = input.spec().dim(-2);
    const auto corner_of = [=](int64_t point) {
      return point / (width * params.scale_w) / params.scale_h * width +
             point % (width * params.scale_w) / params.scale_w;
    };
    launch_samplers(program, {.program = program, .weights = program.step("bilinear_weights"), .corner_of = corner_of});
  } else if (in_shards) {
    for (const Shard& shard : program.output().shards().all()) {
      program.reader(shard.core, copy_in_shard, program, shard, shard.rows.first_half());
      program.writer(shard.core, copy_in_shard, program, shard, shard.rows.second_half());
    }
    input.note_all_shards();
  } else {
    if (output.pages() != input.spec().pages() * params.scale_h * params.scale_w) {
      throw Error("upsampling {} does not give {}", to_string(input.spec().shape), to_string(output.shape));
    }
    for (const auto& [core, pixels] : split_work(input.spec().pages(), program.grid())) {
      CircularBuffer& buffer = program.buffer(core, "pixels", 2, input.page_size());
      program.reader(core, read_pages, Stream{input, pixels, buffer});
      program.writer(core, write_copies, program, params, buffer, pixels);
    }
  }
}

// The points are taken to be spread evenly over the image.
void build(const GridSample& params, Program& program) {
  const int64_t pixels = program.input().spec().pages();
  launch_samplers(program, {.program = program,
                            .grid = &program.input(1),
                            .weights = program.step(params.precomputed_grid ? "sample_point" : "sample_weights"),
                            .corner_of = [pixels](int64_t point) { return scattered(point, pixels); }});
}

Description describe(const Upsample& params, const OpSpec& op) {
  return {"Upsample", params.bilinear ? "bilinear" : "nearest",
          params.bilinear || op.inputs[0].sharded() ? CheckedOn::Neither : CheckedOn::Blackhole};
}

Description describe(const GridSample& params, const OpSpec& /*op*/) {
  return {"GridSample", "", params.precomputed_grid ? CheckedOn::Blackhole : CheckedOn::Neither};
}

}  // namespace tensim::kernels
