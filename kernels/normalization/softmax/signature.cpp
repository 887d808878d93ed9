// ttnn.softmax.

#include "kernels/core/ops.h"
#include "kernels/core/script.h"
#include "kernels/normalization/softmax/op.h"

namespace tensim::kernels {
namespace {

Argument bind_softmax(const Arguments& given, Script& script) {
  const TensorRef x = given.input();
  const Softmax params{given["dim"].axis(x), given["numeric_stable"].flag()};
  require(x->spec.tiled() || (x->spec.shape.size() == 4 && params.dim == 3), "the input must be tilized");
  const ComputeConfig usual{.fidelity = highest_fidelity(true, script.board()),
                            .fp32_dest_acc = true,
                            .approximate = x->spec.dtype != DataType::Float32};
  return script.run(params, {x}, like(x, {.layout = Layout::Tile, .memory = given.memory()}),
                    given.compute().value_or(usual));
}

}  // namespace

std::vector<Signature> signatures(const Softmax& /*op*/) {
  return {{"softmax",
           "normalization/softmax/softmax.hpp",
           {positional("input_tensor").of(Softmax::Input), either("dim", int64_t{-1}), memory_config(),
            compute_config(), keyword("numeric_stable", true)},
           bind_softmax}};
}

Invocation invocation(const Softmax& params, const Site& site) {
  return site.with({{"dim", int64_t{params.dim}}, {"numeric_stable", params.numeric_stable}});
}

}  // namespace tensim::kernels
