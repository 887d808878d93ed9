// ttnn.permute and ttnn.transpose.

#include <numeric>

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/shape/permute/route.h"

namespace tensim::kernels {
namespace {

constexpr const char* kPermuteHeader = "data_movement/permute/permute.hpp";

TensorRef permute_by(const Shape& order, const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Shape shape = permuted_shape(x->spec.shape, order);
  const Permute params{{order.begin(), order.end()}};
  std::optional<MemoryConfig> memory = given.memory();
  if (!memory && x->on_device) memory = permuted_memory(params, x->spec, script.board());
  return script.run(params, {x}, rearranged(x, shape, memory));
}

Argument bind_permute(const Arguments& given, Script& script) {
  Shape order = given["dims"].integers();
  for (int64_t& dim : order) dim = axis_of(given.input()->spec.shape, dim);
  return permute_by(order, given, script);
}

Argument bind_transpose(const Arguments& given, Script& script) {
  const Shape shape = given.input()->spec.shape;
  Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis_of(shape, given["dim1"].integer())], order[axis_of(shape, given["dim2"].integer())]);
  return permute_by(order, given, script);
}

}  // namespace

std::vector<Signature> signatures(const Permute& /*op*/) {
  const Parameter input = positional("input_tensor").of(Permute::Input);
  return {{"permute",
           kPermuteHeader,
           {input, positional("dims"), memory_config(), python_keyword("pad_value", 0.0)},
           bind_permute},
          {"transpose",
           kPermuteHeader,
           {input, positional("dim1"), positional("dim2"), memory_config(), python_keyword("pad_value", 0.0)},
           bind_transpose}};
}

Invocation invocation(const Permute& params, const Site& site) {
  const Shape order(params.order.begin(), params.order.end());
  return site.with({{"dims", integer_list(order, "ttsl::SmallVector<int64_t>")}});
}

}  // namespace tensim::kernels
