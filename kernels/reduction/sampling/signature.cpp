// ttnn.sampling.

#include "kernels/core/composition.h"
#include "kernels/reduction/sampling/op.h"

namespace tensim::kernels {
namespace {

Argument bind_sampling(const Arguments& given, Script& script) {
  const TensorRef scores = given.input();
  note_sub_core_grids(given, script);
  const TensorRef tokens =
      script.run(Sampling{.seed = static_cast<int64_t>(given["seed"].optional_number().value_or(0))}, given.operands(),
                 like(scores, {Shape{1, 1, 1, scores->spec.dim(-2)}, DataType::UInt32, Layout::RowMajor}));
  return stored_in(script, optional_tensor(given["output_tensor"]), tokens);
}

}  // namespace

std::vector<Signature> signatures(const Sampling& /*op*/) {
  return {{"sampling",
           "",
           {positional("input_values_tensor").of(Sampling::Scores),
            positional("input_indices_tensor").of(Sampling::Tokens), positional("k").of(Sampling::Counts),
            positional("p").of(Sampling::Chances), positional("temp").of(Sampling::Scales), keyword("seed", None()),
            keyword("sub_core_grids", None()), keyword("output_tensor", None())},
           bind_sampling}};
}

Invocation invocation(const Sampling& /*params*/, const Site& site) { refuse_to_generate(site); }

}  // namespace tensim::kernels
