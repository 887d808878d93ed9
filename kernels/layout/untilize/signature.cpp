// ttnn.untilize and untilize_with_unpadding. Generated code calls ttnn.to_layout, whose signature is with Tilize.

#include "kernels/core/composition.h"
#include "kernels/core/expansion.h"
#include "kernels/core/script.h"
#include "kernels/layout/to_layout.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {
namespace {

Argument bind_untilize(const Arguments& given, Script& script) {
  return bind_layout(Layout::RowMajor, given, script,
                     {.single_core = is_on_one_core(given), .kernels = UntilizeKernels::Generated});
}

// It keeps the elements up to and including `output_tensor_end`, which may lie in the padding.
Argument bind_unpadding(const Arguments& given, Script& script) {
  const TensorSpec& own = given.input()->spec;
  require(own.tiled(), "the input must be tiled");
  const Shape padded = own.padded_shape();
  Shape shape = given["output_tensor_end"].integers(own.shape.size());
  Shape seen = own.shape;
  for (int dim = 1; dim <= std::ssize(shape); ++dim) {
    const int64_t size = ++shape.end()[-dim];
    require(size > 0 && size <= padded.end()[-dim], "output_tensor_end must lie within the padded input");
    seen.end()[-dim] = std::max(seen.end()[-dim], size);
  }
  note_sub_core_grids(given, script);
  const TensorRef tiles = script.view_of_padding(given.input(), seen);
  return script.run(Untilize{is_on_one_core(given), UntilizeKernels::Unpadding}, {tiles},
                    with_layout(rearranged(tiles, shape, given.memory()), Layout::RowMajor));
}

}  // namespace

std::vector<Signature> signatures(const Untilize& /*op*/) {
  const Parameter input = positional("input_tensor").of(Untilize::Input);
  const Parameter multicore = keyword("use_multicore", true);
  const Parameter cores = keyword("sub_core_grids", None());
  return {{"untilize", "", {input, memory_config(), multicore, cores}, bind_untilize},
          {"untilize_with_unpadding",
           "",
           {input, positional("output_tensor_end"), memory_config(), multicore, cores},
           bind_unpadding}};
}

Invocation invocation(const Untilize& /*params*/, const Site& site) { return layout_invocation(site); }

}  // namespace tensim::kernels
