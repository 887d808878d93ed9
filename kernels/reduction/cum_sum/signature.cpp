// ttnn.cumsum and cumprod.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/reduction/cum_sum/op.h"

namespace tensim::kernels {
namespace {

Argument bind_scan(bool product, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const CumSum params{.dim = given["dim"].axis(input), .product = product, .reversed = given["reverse_order"].flag()};
  const TensorSpec output = like(input, {.dtype = given["dtype"].dtype(), .memory = given.memory()});
  return stored_in(script, optional_tensor(given["out"]), script.run(params, {input}, output));
}

Signature scan_signature(bool product) {
  const std::string name = product ? "cumprod" : "cumsum";
  return {name,
          fmt::format("reduction/accumulation/{0}/{0}.hpp", name),
          {positional(product ? "input_tensor" : "input").of(CumSum::Input), either("dim"), keyword("dtype", None()),
           cpp_filler("false"), cpp_filler(), memory_config(), python_keyword("reverse_order", false),
           python_keyword("out")},
          std::bind_front(bind_scan, product)};
}

}  // namespace

std::vector<Signature> signatures(const CumSum& /*op*/) { return {scan_signature(false), scan_signature(true)}; }

Invocation invocation(const CumSum& params, const Site& site) {
  return site.with({{"dim", int64_t{params.dim}}, {"dtype", site.output().dtype}});
}

}  // namespace tensim::kernels
