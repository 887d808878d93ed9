// ttnn.topk and sort.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/reduction/top_k/op.h"

namespace tensim::kernels {
namespace {

Argument select_along(const Arguments& given, Script& script, std::optional<int64_t> k, bool largest) {
  const TensorRef input = given.input();
  const int dim = given["dim"].axis(input);
  const TensorSpec values = like(input, {.shape = top_k_shape(input->spec.shape, dim, k), .memory = given.memory()});
  TensorSpec indices = values;
  indices.dtype = sort_index_type(input->spec, dim, !k);
  const std::vector<TensorRef> results =
      script.run_all(TopK{dim, values.dim(dim), largest, !k}, {input}, {values, indices});
  return List{{results.begin(), results.end()}};
}

Argument bind_top_k(const Arguments& given, Script& script) {
  note_sub_core_grids(given, script);
  return select_along(given, script, given["k"].integer(), given["largest"].flag());
}

Argument bind_sort(const Arguments& given, Script& script) {
  require(!is_block_float(given.input()->spec.dtype), "it takes no block formats");
  return select_along(given, script, std::nullopt, given["descending"].flag());
}

}  // namespace

std::vector<Signature> signatures(const TopK& /*op*/) {
  return {{.name = "topk",
           .header = "reduction/topk/topk.hpp",
           .parameters = {positional("input_tensor").of(TopK::Input), either("k", 32), either("dim", -1),
                          either("largest", true), either("sorted", true), memory_config(),
                          python_keyword("sub_core_grids"), python_keyword("stable", false)},
           .bind = bind_top_k,
           .cpp_result = "first_two({})"},
          {.name = "sort",
           .header = "data_movement/sort/sort.hpp",
           .parameters = {positional("input_tensor").of(TopK::Input), either("dim", -1), either("descending", false),
                          either("stable", false), memory_config()},
           .bind = bind_sort,
           .cpp_result = "first_two({})"}};
}

Invocation invocation(const TopK& params, const Site& site) {
  const int64_t dim = params.dim;
  if (site.function == "sort") return site.with({{"dim", dim}, {"descending", params.largest}, {"stable", true}});
  return site.with({{"k", params.k}, {"dim", dim}, {"largest", params.largest}});
}

}  // namespace tensim::kernels
