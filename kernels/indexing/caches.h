// What the ops that write into a KV cache share: their checks and their values.
#pragma once

#include "kernels/core/arguments.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

// Of positions and page tables. Null entries pass.
void expect_plain_indices(const std::vector<TensorRef>& tensors);

// Each throws an Error unless the update fits the cache: by its shape, by its layout too, and by its users.
void expect_cache_update(ShapeRef cache, ShapeRef update);
void check_cache(const TensorSpec& cache, const TensorSpec& update);
void expect_cache_users(ShapeRef cache, int64_t first, int64_t count);
[[noreturn]] void refuse_cache_update(ShapeRef cache, ShapeRef update);

// In generated code, the number that a tensor of consecutive positions starts at.
inline Invocation first_position_in(const TensorRef& positions) { return {"first_position", {{"tensor", positions}}}; }

// A cache is [users, heads, positions, D], or with a page table [blocks, heads, positions in a block, D].
class CacheWriter {
 public:
  // The update is in the cache's format. `table` may be null.
  CacheWriter(const Values& cache, Values update, const Values* table)
      : cache_(cache.copy()), update_(std::move(update)), table_(table) {}

  [[nodiscard]] const Values& update() const { return update_; }
  [[nodiscard]] int64_t positions() const { return cache_.dim(2) * (table_ != nullptr ? table_->dim(-1) : 1); }
  [[nodiscard]] int64_t users() const { return table_ != nullptr ? table_->size() / table_->dim(-1) : cache_.dim(0); }

  void write(int64_t update_row, int64_t user, int64_t head, int64_t position);

  Values take() { return std::move(cache_); }

 private:
  Values cache_;
  Values update_;
  const Values* table_;
};

}  // namespace tensim::kernels
