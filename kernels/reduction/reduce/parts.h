// What the files of the reductions share.
#pragma once

#include "kernels/core/program.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {

// Whether a call's result stays row-major.
bool keeps_rows(const Reduce& params, const TensorSpec& input, const TensorSpec& output);
// On the cores of `source`. The shards change their size only where the tensor's differs.
TensorSpec with_shards_from(TensorSpec tensor, const TensorSpec& source);

// Unset where a launch combines whole tiles with each other.
std::optional<sim::ReduceAxis> axis_within_tiles(const Reduce& params, const TensorSpec& input);
// A tall tensor's height may be cut into slices, each of which gives a row of the output.
int64_t height_slices(const Reduce& params, const DeviceOp& op);

// What the compute kernel does to bring tiles down to one.
class Folding {
 public:
  Folding(const Reduce& params, const Program& program);

  // A minimum on the matrix unit is the negated maximum of the negated tiles.
  [[nodiscard]] bool negates() const { return function_ == ReduceFunction::Min && !on_sfpu_; }
  // Takes in tiles from the front of `in`. The `first` of a result has nothing to be combined with.
  void add(ComputeEngine& core, const CircularBuffer& in, int64_t tiles, bool first) const;
  void finish(ComputeEngine& core) const;

 private:
  ReduceFunction function_;
  std::optional<sim::ReduceAxis> axis_;
  bool on_sfpu_;
  Cycles combine_;
  Cycles finish_;
};

// Writes the n-th result of a reduction along the height: a tile, or a piece of a row from each of two faces.
void write_columns(DataMover& core, TensorPages& output, int64_t result);

void build_on_rows(const Reduce& params, Program& program);

}  // namespace tensim::kernels
