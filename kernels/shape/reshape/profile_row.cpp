// Rows of reshapes.

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "kernels/shape/outer_dimensions.h"
#include "kernels/shape/reshape/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Finds the height or width that padding hides in the first generation of the file, given the true volume.
void unpad_to(TensorSpec& tensor, int64_t volume) {
  for (const int dim : {kRowRank - 2, kRowRank - 1}) {
    const int64_t others = tensor.volume() / tensor.dim(dim);
    if (tensor.tiled() && volume % others == 0 && round_up(volume / others, kTileSide) == tensor.dim(dim))
      tensor.shape[dim] = volume / others;
  }
}

void read_reshape(Row& row) {
  read_plain<Reshape>(row);
  TensorSpec& input = row.input();
  TensorSpec& output = row.output();
  const Shape whole = row["logical_output_shape"].integers();
  if (const Shape stated = to_row_rank(whole, 1);
      !whole.empty() && std::ranges::min(stated) > 0 && std::ranges::equal(stated, output.shape, std::less_equal<>()))
    output.shape = stated;
  if (whole.size() <= kRowRank) unpad_to(input, output.volume());
  if (whole.empty()) unpad_to(output, input.volume());
  if (whole.size() > kRowRank) {
    const double outer = std::accumulate(whole.begin(), whole.end() - kRowRank, 1.0, std::multiplies<>());
    if (outer < 1 || outer * static_cast<double>(output.padded_volume()) > 0x1p40)
      throw Error("logical_output_shape is out of range");
    put_back_outer(output, {static_cast<int64_t>(outer)});
  }
  if (output.volume() > input.volume() && output.volume() % input.volume() == 0)
    put_back_outer(input, {output.volume() / input.volume()});
  if (input.volume() > output.volume() && input.volume() % output.volume() == 0)
    put_back_outer(output, {input.volume() / output.volume()});
}

}  // namespace

std::vector<RowReader> row_readers(const Reshape& /*op*/) {
  return {{{"Reshape", "ReshapeView", "RM_RESHAPE_STRUCT", "ReshapeOnDevice"}, read_reshape}};
}

}  // namespace tensim::runtime
