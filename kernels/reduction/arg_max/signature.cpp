// ttnn.argmax.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/reduction/arg_max/op.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {
namespace {

Argument bind_argmax(const Arguments& given, Script& script) {
  const TensorRef input = given.input();
  const ArgMax params{given["dim"] ? std::optional(given["dim"].axis(input)) : std::nullopt};
  const auto dims = params.dim && !input->spec.shape.empty() ? std::optional(Shape{*params.dim}) : std::nullopt;
  const Shape shape = reduced_shape(input->spec.shape, dims, given["keepdim"].flag());
  note_sub_core_grids(given, script);
  const TensorSpec output = like(input, {shape, DataType::UInt32, Layout::RowMajor, given.memory()});
  return stored_in(script, optional_tensor(given["output_tensor"]), script.run(params, {input}, output));
}

}  // namespace

std::vector<Signature> signatures(const ArgMax& /*op*/) {
  return {{"argmax",
           "reduction/argmax/argmax.hpp",
           {positional("input_tensor").of(ArgMax::Input), either("dim", None()), either("keepdim", false), cpp_filler(),
            memory_config(), python_keyword("sub_core_grids"), python_keyword("output_tensor")},
           bind_argmax}};
}

Invocation invocation(const ArgMax& params, const Site& site) {
  const bool keeps_dims = site.output().shape.size() == site.call.input(ArgMax::Input).shape.size();
  return site.with({{"dim", std::optional<int64_t>(params.dim)}, {"keepdim", keeps_dims}});
}

}  // namespace tensim::kernels
