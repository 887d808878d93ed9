#include "kernels/layout/to_layout.h"
#include "kernels/core/composition.h"

#include "kernels/layout/tilize/op.h"

namespace tensim::kernels {

TensorRef bind_layout(Layout layout, const Arguments& given, Script& script, const Untilize& untilize) {
  TensorRef tensor = given.input();
  if (tensor->spec.layout == layout) return tensor;
  const DataType dtype =
      given["dtype"].dtype().value_or(is_block_float(tensor->spec.dtype) ? DataType::BFloat16 : tensor->spec.dtype);
  if (!tensor->on_device) return script.converted_on_host(tensor, dtype, layout);
  note_sub_core_grids(given, script);
  return script.run(layout == Layout::Tile ? Params<CallType>(Tilize{.single_core = is_on_one_core(given)}) : untilize,
                    {tensor}, like(tensor, {.dtype = dtype, .layout = layout, .memory = given.memory()}));
}

Invocation layout_invocation(const Site& site) { return site.as("to_layout", {{"layout", site.output().layout}}); }

}  // namespace tensim::kernels
