// ttnn.concat.

#include "kernels/core/script.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {
namespace {

Argument bind_concat(const Arguments& given, Script& script) {
  std::vector<TensorRef> parts;
  for (const Given& item : given["tensors"].items()) parts.push_back(item.tensor());
  const Shape shape = concatenated_shape(shapes_of(parts), given["dim"].integer());
  const TensorSpec& first = parts[0]->spec;
  for (const TensorRef& part : parts) {
    require(part->spec.dtype == first.dtype && part->spec.layout == first.layout,
            "the tensors must agree in dtype, layout and every other dimension");
  }
  return script.run(Concat{given["dim"].axis(parts[0])}, parts,
                    rearranged(parts[0], shape, given.memory().value_or(MemoryConfig())));
}

}  // namespace

std::vector<Signature> signatures(const Concat& /*op*/) {
  return {{"concat",
           "data_movement/concat/concat.hpp",
           {positional("tensors"), either("dim", int64_t{0}), memory_config()},
           bind_concat}};
}

Invocation invocation(const Concat& params, const Site& site) {
  return site.with({{"tensors", List{{site.inputs.begin(), site.inputs.end()}}}, {"dim", int64_t{params.dim}}});
}

}  // namespace tensim::kernels
