// ttnn.update_cache, which takes its position from the host, and the paged updates of one cache or of two.

#include "kernels/core/composition.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::kernels {
namespace {

Argument bind_update(std::string_view position, const Arguments& given, Script& script) {
  const TensorRef cache = given.input();
  const TensorRef update = given.operand(UpdateCache::Update);
  expect_cache_update(cache->spec.shape, update->spec.shape);
  return script.run_all(UpdateCache{.first_user = given["batch_offset"].integer()},
                        {cache, update, script.numbers({given[position].integer()}, cache)}, {})[0];
}

TensorRef update_pages(const UpdateCache& params, const TensorRef& cache, const TensorRef& update,
                       const Arguments& given, Script& script) {
  expect_unset(given, {"share_cache", "batch_offset", "mesh_coords"});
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
  return script.run_all(params, {cache, update, positions, table}, {})[0];
}

Argument bind_paged_update(const Arguments& given, Script& script) {
  return update_pages({.paged = true}, given.input(), given.operand(UpdateCache::Update), given, script);
}

Argument bind_fused_update(const Arguments& given, Script& script) {
  const TensorRef second = given["cache_tensor2"].tensor();
  require(second->spec == given.input()->spec, "the two caches must be alike");
  const TensorRef first =
      update_pages({.paged = true, .fused = true}, given.input(), given.operand(UpdateCache::Update), given, script);
  return tuple_of({first, update_pages({.paged = true, .launches = false}, second, given["input_tensor2"].tensor(),
                                       given, script)});
}

std::vector<Parameter> with_paged_keywords(std::vector<Parameter> all) {
  all.insert(all.end(),
             {keyword("update_idxs", List()), keyword("update_idxs_tensor", None()).of(UpdateCache::Positions),
              cpp_filler(), keyword("page_table", None()).of(UpdateCache::PageTable), python_keyword("share_cache"),
              python_keyword("batch_offset", 0), compute_config().in_python(), python_keyword("mesh_coords")});
  return all;
}

}  // namespace

std::vector<Signature> signatures(const UpdateCache& /*op*/) {
  const Parameter cache = positional("cache").of(UpdateCache::Cache);
  const Parameter input = positional("input").of(UpdateCache::Update);
  return {
      {"update_cache",
       "kv_cache/kv_cache.hpp",
       {cache, input, positional("update_idx"), keyword("batch_offset", 0), compute_config().in_python()},
       std::bind_front(bind_update, "update_idx")},
      {"kv_cache.update_cache_for_token_",
       "",
       {cache, input, positional("update_index"), either("batch_offset", 0), either("compute_kernel_config", None())},
       std::bind_front(bind_update, "update_index")},
      {"experimental.paged_update_cache", "experimental/paged_cache/paged_cache.hpp",
       with_paged_keywords(
           {positional("cache_tensor").of(UpdateCache::Cache), positional("input_tensor").of(UpdateCache::Update)}),
       bind_paged_update},
      {"experimental.paged_fused_update_cache", "",
       with_paged_keywords({positional("cache_tensor1").of(UpdateCache::Cache),
                            positional("input_tensor1").of(UpdateCache::Update), positional("cache_tensor2"),
                            positional("input_tensor2")}),
       bind_fused_update},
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
