// The values of the lookups, scatters and cache updates.
#include <algorithm>

#include "base/error.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/parallel.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// The word of `x` that an element of `indices` names: its own place, but along `dim` the one that it holds.
class IndexedPlaces {
 public:
  IndexedPlaces(const Values& x, const Values& indices, int dim)
      : indices_(&indices), strides_(strides_of(x.shape())), dim_(dim), size_(x.dim(dim)) {}

  int64_t operator()(int64_t element) const {
    int64_t place = 0;
    int64_t rest = element;
    for (int dim = indices_->rank() - 1; dim >= 0; rest /= indices_->dim(dim--)) {
      place += strides_[dim] * (dim == dim_ ? index_at(*indices_, element, size_) : rest % indices_->dim(dim));
    }
    return place;
  }

 private:
  const Values* indices_;
  Shape strides_;
  int dim_;
  int64_t size_;
};

template <typename T>
T combined(ReduceFunction function, T old, T added) {
  if (function == ReduceFunction::Max) return std::max(old, added);
  if (function == ReduceFunction::Min) return std::min(old, added);
  return function == ReduceFunction::Product ? old * added : old + added;
}

// A cache is [users, heads, positions, D], or with a page table [blocks, heads, positions in a block, D].
class CacheWriter {
 public:
  explicit CacheWriter(const Evaluation& call)
      : cache_(call.input(0).copy()),
        update_(call.converted(1)),
        table_(call.details.page_table ? &call.input(*call.details.page_table) : nullptr) {}

  [[nodiscard]] const Values& update() const { return update_; }
  [[nodiscard]] int64_t positions() const { return cache_.dim(2) * (table_ != nullptr ? table_->dim(-1) : 1); }
  [[nodiscard]] int64_t users() const { return table_ != nullptr ? table_->size() / table_->dim(-1) : cache_.dim(0); }

  void write(int64_t update_row, int64_t user, int64_t head, int64_t position) {
    if (user < 0 || user >= users() || head >= cache_.dim(1) || position >= positions()) {
      throw Error("the cache has no position {} for user {}, head {}", position, user, head);
    }
    const int64_t length = cache_.dim(2);
    const int64_t block =
        table_ != nullptr ? index_at(*table_, user * table_->dim(-1) + position / length, cache_.dim(0)) : user;
    const int64_t row = (block * cache_.dim(1) + head) * length + position % length;
    std::copy_n(update_.words() + update_row * cache_.dim(3), cache_.dim(3), cache_.words() + row * cache_.dim(3));
  }

  Values take() { return std::move(cache_); }

 private:
  Values cache_;
  Values update_;
  const Values* table_;
};

}  // namespace

Values compute(const Embedding& /*params*/, const Evaluation& call) {
  const Values& indices = call.input(0);
  const Values& table = call.input(1);
  const int64_t width = table.dim(-1);
  Values result({indices.size(), width}, table.dtype());
  const auto look_up = [&](int64_t first, int64_t end) {
    for (int64_t row = first; row < end; ++row) {
      std::copy_n(table.words() + index_at(indices, row, table.dim(-2)) * width, width, result.words() + row * width);
    }
  };
  parallel_chunks(indices.size(), look_up, width);
  return result;
}

Values compute(const Gather& params, const Evaluation& call) {
  const Values& x = call.input(0);
  const IndexedPlaces place_of(x, call.input(1), params.dim);
  Values result(call.output_shape(), x.dtype());
  parallel_chunks(result.size(), [&](int64_t first, int64_t end) {
    for (int64_t element = first; element < end; ++element) result.words()[element] = x.words()[place_of(element)];
  });
  return result;
}

// In order, so that the last of several writes to one place wins.
Values compute(const Scatter& params, const Evaluation& call) {
  Values result = call.converted(0).copy();
  if (!result.holds_integers()) result = result.relabelled(DataType::Float32);
  const Values source = call.converted(2);
  const IndexedPlaces place_of(result, call.input(1), params.dim);
  const std::optional<ReduceFunction> function = call.details.combine;
  for (int64_t element = 0; element < source.size(); ++element) {
    float& word = result.words()[place_of(element)];
    if (function && result.holds_integers()) {
      const auto value = combined<__int128>(*function, word_integer(word, result.dtype()), source.integer(element));
      word = call.integer_result(static_cast<int64_t>(value), result.dtype());
    } else {
      word = function ? combined(*function, word, source.words()[element]) : source.words()[element];
    }
  }
  return result;
}

Values compute(const UpdateCache& params, const Evaluation& call) {
  CacheWriter cache(call);
  const Values& positions = call.input(*call.details.positions);
  const int64_t users = cache.update().dim(params.paged ? 1 : 2);
  const int64_t heads = std::min(cache.update().dim(params.paged ? 2 : 1), call.input(0).dim(1));
  for (int64_t user = 0; user < users; ++user) {
    const int64_t entry = user % positions.size();
    // TTNN skips a user whose position is -1.
    if (params.paged && positions.integer(entry) == -1) continue;
    for (int64_t head = 0; head < heads; ++head) {
      cache.write(params.paged ? user * cache.update().dim(2) + head : head * users + user,
                  call.details.first_user + user, head, index_at(positions, entry, cache.positions()));
    }
  }
  return cache.take();
}

Values compute(const FillCache& /*params*/, const Evaluation& call) {
  CacheWriter cache(call);
  const Values& update = cache.update();
  const std::optional<size_t> users = call.details.users;
  const std::optional<size_t> positions = call.details.positions;
  for (int64_t row = 0; row < update.size() / update.dim(3); ++row) {
    const int64_t step = row % update.dim(2);
    const int64_t user = row / update.dim(2) / update.dim(1);
    cache.write(row,
                users ? call.input(*users).integer(user % call.input(*users).size()) : call.details.first_user + user,
                row / update.dim(2) % update.dim(1),
                positions ? index_at(call.input(*positions), step, cache.positions()) : step);
  }
  return cache.take();
}

}  // namespace tensim::kernels
