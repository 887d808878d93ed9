// ttnn.update_cache, which takes its position from the host, and ttnn.experimental.paged_update_cache.

#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::kernels {
namespace {

Argument bind_update(const Arguments& given, Script& script) {
  const TensorRef cache = given.input();
  const TensorRef update = given.operand(UpdateCache::Update);
  expect_cache_update(cache->spec.shape, update->spec.shape);
  return script.run_all(UpdateCache{.first_user = given["batch_offset"].integer()},
                        {cache, update, script.numbers({given["update_idx"].integer()}, cache)}, {})[0];
}

Argument bind_paged_update(const Arguments& given, Script& script) {
  const TensorRef cache = given.input();
  const TensorRef update = given.operand(UpdateCache::Update);
  const TensorRef table = given.operand(UpdateCache::PageTable);
  TensorRef positions = given.operand(UpdateCache::Positions);
  expect_cache_update(cache->spec.shape, update->spec.shape);
  expect_plain_indices({positions, table});
  require(is_among(update->spec.dtype, {DataType::Float32, DataType::BFloat16}),
          "the update must be float32 or bfloat16");
  require(update->spec.sharded(), "the update must be sharded, a user to a core");
  const Shape listed = positions ? Shape() : given["update_idxs"].integers();
  require((positions ? positions->spec.dim(-1) : std::ssize(listed)) == update->spec.dim(1),
          "it needs a position for each user");
  if (!positions) positions = script.numbers(listed, cache);
  return script.run_all(UpdateCache{.paged = true}, {cache, update, positions, table}, {})[0];
}

}  // namespace

std::vector<Signature> signatures(const UpdateCache& /*op*/) {
  return {{"update_cache",
           "kv_cache/kv_cache.hpp",
           {positional("cache").of(UpdateCache::Cache), positional("input").of(UpdateCache::Update),
            positional("update_idx"), keyword("batch_offset", 0)},
           bind_update},
          {"experimental.paged_update_cache",
           "experimental/paged_cache/paged_cache.hpp",
           {positional("cache_tensor").of(UpdateCache::Cache), positional("input_tensor").of(UpdateCache::Update),
            keyword("update_idxs", List()), keyword("update_idxs_tensor", None()).of(UpdateCache::Positions),
            cpp_filler(), keyword("page_table", None()).of(UpdateCache::PageTable)},
           bind_paged_update},
          {.name = "first_position", .parameters = {positional("tensor")}, .spelling = {"first_position"}}};
}

Invocation invocation(const UpdateCache& params, const Site& site) {
  if (!params.paged) {
    return site.with(
        {{"update_idx", first_position_in(site.operand(UpdateCache::Positions))}, {"batch_offset", params.first_user}});
  }
  const TensorSpec& update = site.call.input(UpdateCache::Update);
  if (update.batches() > site.board.grid.cores()) throw Error("TTNN needs a core for each user");
  const Invocation sharded{
      "to_memory_config",
      {{"tensor", site.operand(UpdateCache::Update)}, {"memory_config", cache_update_shards(update, site.board.grid)}}};
  return site.with({{"input_tensor", sharded}});
}

}  // namespace tensim::kernels
