// Each row of the update goes to its user, head and position.

#include "kernels/indexing/caches.h"
#include "kernels/indexing/fill_cache/op.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const FillCache& params, const Evaluation& call) {
  CacheWriter cache(call.input(FillCache::Cache), call.converted(call.input(FillCache::Update)),
                    call.optional(FillCache::PageTable));
  const Values& update = cache.update();
  const Values* users = call.optional(FillCache::Users);
  const Values* positions = call.optional(FillCache::Positions);
  for (int64_t row = 0; row < update.size() / update.dim(3); ++row) {
    const int64_t step = row % update.dim(2);
    const int64_t user = row / update.dim(2) / update.dim(1);
    cache.write(row, users != nullptr ? users->integer(user % users->size()) : params.first_user + user,
                row / update.dim(2) % update.dim(1),
                positions != nullptr ? index_at(*positions, step, cache.positions()) : params.first_position + step);
  }
  return cache.take();
}

}  // namespace tensim::kernels
