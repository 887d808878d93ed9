// Each point is read from the grid, and its four pixels from the image.

#include "kernels/conv/grid_sample/op.h"
#include "kernels/conv/sampler.h"
#include "kernels/core/program.h"
#include "kernels/indexing/scattered.h"

namespace tensim::kernels {

// The points are taken to be spread evenly over the image.
void build(const GridSample& params, Program& program) {
  const int64_t pixels = program.input().spec().pages();
  launch_samplers(program, {.program = program,
                            .grid = &program.input(GridSample::Grid),
                            .weights = program.step(params.precomputed_grid ? "sample_point" : "sample_weights"),
                            .corner_of = [pixels](int64_t point) { return scattered(point, pixels); }});
}

}  // namespace tensim::kernels
