// ttnn.where.

#include <algorithm>

#include "kernels/eltwise/binding.h"
#include "kernels/eltwise/broadcasting.h"
#include "kernels/eltwise/where/op.h"

namespace tensim::kernels {
namespace {

Argument bind_where(const Arguments& given, Script& script) {
  std::vector<TensorRef> operands = {given.input()};
  const auto branch = [&](const Given& value) -> std::optional<double> {
    if (!value.is_tensor()) return value.number();
    operands.push_back(value.tensor());
    return std::nullopt;
  };
  const Destination to = destination_of(given, script);
  const Where params{branch(given["true_value"]), branch(given["false_value"]), to.cores};
  // A condition of integers is cast to the floats that are chosen from.
  const auto has_integers = [](const TensorRef& operand) { return is_integer(operand->spec.dtype); };
  if (has_integers(operands[0]) && std::ranges::count_if(operands, has_integers) == 1)
    operands[0] =
        script.call("typecast", {operands[0], operands.size() == 1 ? DataType::Float32 : operands[1]->spec.dtype});
  const DataType dtype = operands[operands.size() == 1 ? 0 : 1]->spec.dtype;
  return run_to(to, script, params, operands, broadcast_result(operands, dtype, to.memory));
}

}  // namespace

std::vector<Signature> signatures(const Where& /*op*/) {
  return {{"where", "eltwise/ternary/ternary.hpp",
           with_result_keywords(
               {positional("predicate").of(Where::Condition), positional("true_value"), positional("false_value")},
               ResultKeywords::SubCoreGrids),
           bind_where}};
}

Invocation invocation(const Where& params, const Site& site) {
  const auto branch = [&](std::optional<double> number, const TensorRef& tensor) {
    return number ? number_for(*number, site.output().dtype) : Argument(tensor);
  };
  return site.with({{"true_value", branch(params.if_true, site.operand(Where::Branches))},
                    {"false_value", branch(params.if_false, site.inputs.back())}});
}

}  // namespace tensim::kernels
