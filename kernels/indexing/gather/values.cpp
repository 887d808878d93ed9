// Each index copies one element.

#include "kernels/indexing/gather/op.h"
#include "kernels/indexing/indexed_elements.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"

namespace tensim::kernels {

Values compute(const Gather& params, const Evaluation& call) {
  const Values& x = call.input(Gather::Input);
  const IndexedPlaces place_of(x, call.input(Gather::Indices), params.dim);
  Values result(call.output_shape(), x.dtype());
  parallel_chunks(result.size(), [&](int64_t first, int64_t end) {
    for (int64_t element = first; element < end; ++element) result.words()[element] = x.words()[place_of(element)];
  });
  return result;
}

}  // namespace tensim::kernels
