#include "kernels/conv/sampler.h"

#include "kernels/core/streams.h"

namespace tensim::kernels {

Kernel Sampler::read(DataMover& core) const {
  TensorPages& image = program.input();
  const int64_t width = image.spec().dim(-2);
  const int64_t group = plan.group_tiles() * kTileSide;
  for (int64_t point = rows.first * points_per_row; point < rows.end() * points_per_row; ++point) {
    if (grid != nullptr && point % points_per_row == 0) {
      grid->read(core, point / points_per_row);
      co_await core.noc_async_read_barrier();
    }
    core.spend(weights);
    const int64_t corner = corner_of(point);
    for (int64_t channel = 0; channel < plan.channels; channel += group) {
      co_await core.cb_reserve_back(*plan.in[0], 1);
      const Bytes size = element_size(image.spec().dtype) * std::min(group, plan.channels - channel);
      for (const int64_t step : {int64_t{0}, int64_t{1}, width, width + 1}) {
        // Past the last pixel, that one stands in for its neighbours.
        image.read(core, std::min(corner + step, image.spec().pages() - 1), size, channel);
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*plan.in[0], 1);
    }
  }
}

Kernel Sampler::write(DataMover& core) const {
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    co_await core.cb_wait_front(*plan.rows, points_per_row);
    program.output().write(core, row);
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(*plan.rows, points_per_row);
  }
}

void launch_samplers(Program& program, Sampler prototype) {
  program.set_compute({});
  const TensorSpec& image = program.input().spec();
  const TensorSpec& output = program.output().spec();
  if (image.tiled() || output.tiled()) throw Error("sampling needs row-major tensors");
  prototype.points_per_row = std::max<int64_t>(output.dim(-1) / image.dim(-1), 1);
  for (const auto& [core, rows] : program.deal(output.volume() / output.dim(-1))) {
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

}  // namespace tensim::kernels
