#include "kernels/indexing/caches.h"

#include "kernels/core/script.h"

namespace tensim::kernels {

void expect_plain_indices(const std::vector<TensorRef>& tensors) {
  for (const TensorRef& tensor : tensors) {
    require(!tensor || (tensor->spec.dtype == DataType::Int32 && !tensor->spec.tiled()),
            "positions and page tables must be row-major int32");
  }
}

void expect_cache_update(ShapeRef cache, ShapeRef update) {
  expect_rank("a cache", cache, 4);
  expect_rank("an update", update, 4);
  if (cache.back() != update.back()) refuse_cache_update(cache, update);
}

void check_cache(const TensorSpec& cache, const TensorSpec& update) {
  if (!cache.tiled() || (!update.tiled() && !update.sharded()) || cache.dim(-1) != update.dim(-1)) {
    throw Error("cannot write {} into the cache {}: both must be tiled, with the same width", to_string(update.shape),
                to_string(cache.shape));
  }
}

void expect_cache_users(ShapeRef cache, int64_t first, int64_t count) {
  if (first < 0 || first > cache[0] - count)
    throw Error("has batch_offset {}, but the cache holds {} users", first, cache[0]);
}

void refuse_cache_update(ShapeRef cache, ShapeRef update) {
  throw Error("cannot write {} into a cache of {}", to_string(update), to_string(cache));
}

void CacheWriter::write(int64_t update_row, int64_t user, int64_t head, int64_t position) {
  if (user < 0 || user >= users() || head >= cache_.dim(1) || position < 0 || position >= positions())
    throw Error("the cache has no position {} for user {}, head {}", position, user, head);
  const int64_t length = cache_.dim(2);
  const int64_t block =
      table_ != nullptr ? index_at(*table_, user * table_->dim(-1) + position / length, cache_.dim(0)) : user;
  const int64_t row = (block * cache_.dim(1) + head) * length + position % length;
  std::copy_n(update_.words() + update_row * cache_.dim(3), cache_.dim(3), cache_.words() + row * cache_.dim(3));
}

}  // namespace tensim::kernels
