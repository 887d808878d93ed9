#include "runtime/device_profile/row_reader.h"

#include <algorithm>

namespace tensim::runtime {

kernels::TensorSpec& Row::input(size_t index) {
  if (index >= op.inputs.size()) throw Error("the row has no INPUT_{}", index);
  return op.inputs[index];
}

kernels::TensorSpec& Row::output(size_t index) {
  if (index >= op.outputs.size()) throw Error("the row has no OUTPUT_{}", index);
  return op.outputs[index];
}

void Row::keep_inputs(size_t count) {
  input(count - 1);
  op.inputs.resize(count);
}

void Row::drop_index_inputs(size_t first) {
  input(first - 1);
  const auto is_index = [](const kernels::TensorSpec& tensor) { return kernels::is_integer(tensor.dtype); };
  op.inputs.erase(std::remove_if(op.inputs.begin() + first, op.inputs.end(), is_index), op.inputs.end());
}

void Row::assume_layout(kernels::Layout layout) {
  for (auto* side : {&op.inputs, &op.outputs}) {
    for (kernels::TensorSpec& tensor : *side) {
      if (std::exchange(tensor.layout, layout) == layout) continue;
      tensor.memory.shard.reset();
      kernels::add_approximation(
          approximation, layout == kernels::Layout::Tile ? "rows are timed as tiles" : "tiles are timed as rows");
    }
  }
}

kernels::Shape to_row_rank(kernels::Shape values, int64_t fill) {
  values.insert(values.begin(), kRowRank, fill);
  return {values.end() - kRowRank, values.end()};
}

}  // namespace tensim::runtime
