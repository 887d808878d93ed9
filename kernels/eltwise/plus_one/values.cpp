// Each integer counts up, and wraps.

#include "kernels/eltwise/plus_one/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const PlusOne& params, const Evaluation& call) {
  Values result = call.blank();
  for (int64_t index = 0; index < result.size(); ++index) {
    const int64_t value = call.input().integer(index);
    const bool stays = params.skips_negative && (value < 0 || value >= INT32_MAX);
    result.words()[index] = integer_word(stays ? value : value + 1, result.dtype());
  }
  return result;
}

}  // namespace tensim::kernels
