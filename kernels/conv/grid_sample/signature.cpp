// ttnn.grid_sample.

#include "kernels/conv/grid_sample/op.h"
#include "kernels/core/composition.h"

namespace tensim::kernels {
namespace {

// A row of the grid may hold several points, whose results lie side by side along the width or the channels.
Argument bind_grid_sample(const Arguments& given, Script& script) {
  const TensorSpec& grid = given.operand(GridSample::Grid)->spec;
  const std::string& mode = given["mode"].text();
  require(mode == "bilinear" || mode == "nearest", "mode must be 'bilinear' or 'nearest'");
  require(given["padding_mode"].text() == "zeros", "padding_mode must be 'zeros'");
  expect_unset(given, {"use_precomputed_grid"});
  Shape shape = {grid.dim(-4), grid.dim(-3), grid.dim(-2), given.input()->spec.dim(-1)};
  shape[given["batch_output_channels"].flag() ? 3 : 2] *= ceil_div(grid.dim(-1), 2);
  return script.run(GridSample{.nearest = mode == "nearest", .align_corners = given["align_corners"].flag()},
                    given.operands(), rearranged(given.input(), shape, given.memory()));
}

}  // namespace

std::vector<Signature> signatures(const GridSample& /*op*/) {
  return {{"grid_sample",
           "",
           {positional("input_tensor").of(GridSample::Image), positional("grid").of(GridSample::Grid),
            keyword("mode", std::string("bilinear")), keyword("padding_mode", std::string("zeros")),
            keyword("align_corners", false), keyword("use_precomputed_grid", false),
            keyword("batch_output_channels", false), memory_config(), compute_config()},
           bind_grid_sample}};
}

Invocation invocation(const GridSample& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
