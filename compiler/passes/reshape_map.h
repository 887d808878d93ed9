// Applies a reshape to the shapes around it: those that broadcast to its source, or differ from it by a slice.
#pragma once

#include "compiler/dialects/tensors.h"

namespace tensim::compiler {

class ReshapeMap {
 public:
  // The two have the same number of elements.
  ReshapeMap(DimsRef from, DimsRef to);

  // Unset unless each run of dimensions that the reshape merges or splits is whole in `shape`, or all ones.
  [[nodiscard]] std::optional<Dims> map_shape(DimsRef shape) const;
  // Unset unless the reshape keeps this dimension as it is.
  [[nodiscard]] std::optional<int64_t> map_axis(int64_t dim) const;

 private:
  // The shortest runs of dimensions, other than ones, that hold the same elements on both sides.
  struct Run {
    Dims from;
    Dims to;
  };

  Dims from_;
  Dims to_;
  std::vector<Run> runs_;
};

}  // namespace tensim::compiler
