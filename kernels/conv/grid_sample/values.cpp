// Each point weighs the four pixels around it. Those outside the image are zeros.

#include <cmath>

#include "kernels/conv/grid_sample/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const GridSample& params, const Evaluation& call) {
  const Values& image = call.input();
  const Values& grid = call.input(GridSample::Grid);
  const int64_t channels = image.dim(-1);
  const int64_t points = grid.size() / 2 / grid.dim(0);
  // Coordinates run from -1 to 1, between the centres of the outer pixels or between their edges.
  const auto position = [&](int64_t index, int64_t size) {
    const double share = (grid.number(index) + 1) / 2;
    const auto side = static_cast<double>(size);
    const double exact = params.align_corners ? share * (side - 1) : share * side - 0.5;
    return params.nearest ? std::nearbyint(exact) : exact;
  };
  Values result = filled(call.output_shape(), DataType::Float32, 0);
  for_each_row(result, channels, [&](int64_t point) {
    const double x = position(2 * point, image.dim(2));
    const double y = position(2 * point + 1, image.dim(1));
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        const bool is_inside = row >= 0 && row < static_cast<double>(image.dim(1)) && column >= 0 &&
                               column < static_cast<double>(image.dim(2));
        if (!is_inside) continue;
        const auto weight = static_cast<float>((1 - std::abs(y - row)) * (1 - std::abs(x - column)));
        const int64_t pixel =
            (point / points * image.dim(1) + static_cast<int64_t>(row)) * image.dim(2) + static_cast<int64_t>(column);
        for (int64_t channel = 0; channel < channels; ++channel)
          result.words()[point * channels + channel] += weight * image.words()[pixel * channels + channel];
      }
    }
  });
  return result;
}

}  // namespace tensim::kernels
