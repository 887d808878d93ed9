// ttnn.fill_cache, which takes its position from the host, and ttnn.experimental.paged_fill_cache.

#include "kernels/core/composition.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/fill_cache/op.h"

namespace tensim::kernels {
namespace {

Argument bind_fill(const Arguments& given, Script& script) {
  expect_cache_update(given.input()->spec.shape, given.operand(FillCache::Update)->spec.shape);
  expect_plain_indices({given.operand(FillCache::PageTable)});
  expect_unset(given, {"mesh_coords"});
  const FillCache params{given[given["batch_index"] ? "batch_index" : "batch_idx"].integer(),
                         given["update_idx"].optional_integer().value_or(0)};
  if (params.first_position % kTileSide != 0)
    throw Error("update_idx must be a multiple of 32, not {}", params.first_position);
  return script.run_all(params, given.operands(), {})[0];
}

}  // namespace

std::vector<Signature> signatures(const FillCache& /*op*/) {
  return {{"fill_cache",
           "kv_cache/kv_cache.hpp",
           {positional("cache_tensor").of(FillCache::Cache), positional("input_tensor").of(FillCache::Update),
            positional("batch_idx"), keyword("update_idx", None())},
           bind_fill},
          {"kv_cache.fill_cache_for_user_",
           "",
           {positional("cache").of(FillCache::Cache), positional("input").of(FillCache::Update),
            positional("batch_index"), keyword("update_idx", None())},
           bind_fill},
          {"experimental.paged_fill_cache",
           "experimental/paged_cache/paged_cache.hpp",
           {positional("cache_tensor").of(FillCache::Cache), positional("input_tensor").of(FillCache::Update),
            positional("page_table").of(FillCache::PageTable), keyword("batch_idx_tensor", None()).of(FillCache::Users),
            python_keyword("batch_idx", 0), compute_config().in_python(), python_keyword("mesh_coords")},
           bind_fill}};
}

Invocation invocation(const FillCache& params, const Site& site) {
  if (site.call.has(FillCache::PageTable)) return site.with();
  const TensorRef positions = site.operand(FillCache::Positions);
  const Argument start =
      positions ? first_position_in(positions) : only_if(params.first_position != 0, params.first_position);
  return site.with({{"batch_idx", params.first_user}, {"update_idx", start}});
}

}  // namespace tensim::kernels
