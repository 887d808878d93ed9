// Each element of the source overwrites its place, or is combined with what is there.

#include "kernels/indexing/indexed_elements.h"
#include "kernels/indexing/scatter/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {
namespace {

template <typename T>
T combined(ReduceFunction function, T old, T added) {
  if (function == ReduceFunction::Max) return std::max(old, added);
  if (function == ReduceFunction::Min) return std::min(old, added);
  return function == ReduceFunction::Product ? old * added : old + added;
}

}  // namespace

// In order, so that the last of several writes to one place wins.
Values compute(const Scatter& params, const Evaluation& call) {
  Values result = call.converted(call.input(Scatter::Input)).copy();
  if (!result.holds_integers()) result = result.relabelled(DataType::Float32);
  const Values source = call.converted(call.input(Scatter::Source));
  const IndexedPlaces place_of(result, call.input(Scatter::Indices), params.dim);
  const std::optional<ReduceFunction> function = params.combine;
  for (int64_t element = 0; element < source.size(); ++element) {
    float& word = result.words()[place_of(element)];
    if (function && result.holds_integers()) {
      const auto value = combined<__int128>(*function, word_integer(word, result.dtype()), source.integer(element));
      word = call.integer_result(static_cast<int64_t>(value), result.dtype());
    } else {
      word = function ? combined(*function, word, source.words()[element]) : source.words()[element];
    }
  }
  return result;
}

}  // namespace tensim::kernels
