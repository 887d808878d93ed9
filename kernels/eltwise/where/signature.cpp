// ttnn.where.

#include "kernels/core/script.h"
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
  const Where params{branch(given["true_value"]), branch(given["false_value"])};
  if (params.if_true && params.if_false && is_integer(operands[0]->spec.dtype))
    operands[0] = script.call("typecast", {operands[0], DataType::Float32});
  const DataType dtype = operands[params.if_true && params.if_false ? 0 : 1]->spec.dtype;
  return script.run(params, operands, broadcast_result(operands, dtype, given.memory()));
}

}  // namespace

std::vector<Signature> signatures(const Where& /*op*/) {
  return {{"where",
           "eltwise/ternary/ternary.hpp",
           {positional("predicate").of(Where::Condition), positional("true_value"), positional("false_value"),
            memory_config()},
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
