// Both branches take the result's format first, so their words are only copied.

#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/where/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const Where& params, const Evaluation& call) {
  const DataType dtype = call.op.outputs[0].dtype;
  const Values condition = as_floats(call.input(Where::Condition));
  const Values if_true =
      params.if_true ? filled({}, dtype, *params.if_true) : call.converted(call.input(Where::Branches));
  const Values if_false = params.if_false ? filled({}, dtype, *params.if_false) : call.converted(call.inputs.back());
  Values result = call.blank();
  for_each_broadcast(result, {&condition, &if_true, &if_false}, [&](const Run& run) {
    for (int64_t index = 0; index < run.count; ++index) {
      const auto word = [&](const Values& operand, size_t tensor) {
        return operand.words()[run.first.at(tensor) + index * run.step.at(tensor)];
      };
      result.words()[run.first[0] + index] = word(condition, 1) != 0 ? word(if_true, 2) : word(if_false, 3);
    }
  });
  return result;
}

}  // namespace tensim::kernels
