// What grid sample takes, and its one launch.

#include "kernels/conv/grid_sample/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {

Refusal refusal(const GridSample& /*params*/, const Call& call) {
  const TensorSpec& image = call.input(GridSample::Image);
  const TensorSpec& grid = call.input(GridSample::Grid);
  if (image.tiled() || grid.tiled() || image.shape.size() != 4 || grid.shape.size() != 4)
    return "the image and the grid must be row-major, with four dimensions";
  if (grid.dim(0) != image.dim(0) || grid.dim(-1) % 2 != 0)
    return "the grid must have pairs of coordinates for each image";
  return image.dim(-1) % kTileSide == 0 ? nullptr : "the channels must be a multiple of 32";
}

void expand(const GridSample& params, Expansion& expansion) {
  if (params.nearest) expansion.approximate("nearest is timed as bilinear");
  expansion.launch(GridSample{params.precomputed_grid});
}

Description describe(const GridSample& params, const DeviceOp& /*op*/) {
  return {"GridSample", "", params.precomputed_grid ? CheckedOn::Blackhole : CheckedOn::Neither};
}

std::string approximation(const GridSample& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
