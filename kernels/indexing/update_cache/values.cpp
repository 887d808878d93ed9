// Each head of each user gets one row.

#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const UpdateCache& params, const Evaluation& call) {
  CacheWriter cache(call.input(UpdateCache::Cache), call.converted(call.input(UpdateCache::Update)),
                    call.optional(UpdateCache::PageTable));
  const Values& positions = call.input(UpdateCache::Positions);
  const int64_t users = cache.update().dim(params.paged ? 1 : 2);
  const int64_t heads = std::min(cache.update().dim(params.paged ? 2 : 1), call.input(UpdateCache::Cache).dim(1));
  for (int64_t user = 0; user < users; ++user) {
    const int64_t entry = user % positions.size();
    // TTNN skips a user whose position is -1.
    if (params.paged && positions.integer(entry) == -1) continue;
    for (int64_t head = 0; head < heads; ++head) {
      cache.write(params.paged ? user * cache.update().dim(2) + head : head * users + user, params.first_user + user,
                  head, index_at(positions, entry, cache.positions()));
    }
  }
  return cache.take();
}

}  // namespace tensim::kernels
