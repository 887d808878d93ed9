#include "kernels/conv/slice_places.h"

#include "kernels/conv/padded_slice/op.h"
#include "kernels/conv/slice_write/op.h"

namespace tensim::kernels {
namespace {

template <typename Box>
void move_back(DeviceOp& op, const std::vector<TensorSpec>& images, const sim::Board& board) {
  if (op.as<Box>() == nullptr || images.empty()) return;
  Box box = *op.as<Box>();
  const TensorSpec& image = images[0];
  if (!image.in_dram() || image.sharded() || image.shape.size() != 4 || box.begins.size() != 4 || box.ends.size() != 4)
    return;
  for (size_t dim = 0; dim < 3; ++dim) {
    if (box.begins[dim] < 0 || box.ends[dim] > image.shape[dim]) return;
    const int64_t round = std::ssize(board.dram.banks) * (dim == 2 && image.tiled() ? kTileSide : 1);
    const int64_t back = box.begins[dim] / round * round;
    box.begins[dim] -= back;
    box.ends[dim] -= back;
  }
  op.params = std::move(box);
}

}  // namespace

DeviceOp at_first_like_place(DeviceOp op, const sim::Board& board) {
  move_back<PaddedSlice>(op, op.inputs, board);
  move_back<SliceWrite>(op, op.outputs, board);
  return op;
}

}  // namespace tensim::kernels
