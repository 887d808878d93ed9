// What TOSA's gather and scatter share: each index stands for a whole row.
#pragma once

#include "kernels/core/script.h"

namespace tensim::kernels {

// From [N, W] to [N, W, C], for an input of [N, K, C].
inline TensorRef index_of_rows(const TensorRef& index, const TensorRef& input, Script& script) {
  expect_rank("an input", input->spec.shape, 3);
  expect_rank("an index", index->spec.shape, 2);
  return script.call("expand",
                     {script.call("unsqueeze", {index, -1}), integer_list(Shape{-1, -1, input->spec.dim(-1)})});
}

}  // namespace tensim::kernels
