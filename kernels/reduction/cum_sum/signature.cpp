// ttnn.cumsum and cumprod.

#include "kernels/core/script.h"
#include "kernels/reduction/cum_sum/op.h"

namespace tensim::kernels {
namespace {

Argument bind_scan(bool product, const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  return script.run(CumSum{given["dim"].axis(input), product}, {input},
                    like(input, {.dtype = given["dtype"].dtype(), .memory = given.memory()}));
}

Signature scan_signature(bool product) {
  const std::string name = product ? "cumprod" : "cumsum";
  return {name,
          fmt::format("reduction/accumulation/{0}/{0}.hpp", name),
          {positional(product ? "input_tensor" : "input").of(CumSum::Input), either("dim"), keyword("dtype", None()),
           cpp_filler("false"), cpp_filler(), memory_config()},
          std::bind_front(bind_scan, product)};
}

}  // namespace

std::vector<Signature> signatures(const CumSum& /*op*/) { return {scan_signature(false), scan_signature(true)}; }

Invocation invocation(const CumSum& params, const Site& site) {
  return site.with({{"dim", int64_t{params.dim}}, {"dtype", site.output().dtype}});
}

}  // namespace tensim::kernels
