#include "compiler/passes/reshape_map.h"

namespace tensim::compiler {

ReshapeMap::ReshapeMap(DimsRef from, DimsRef to) : from_(from), to_(to) {
  int64_t next_from = 0;
  int64_t next_to = 0;
  const auto extend = [](Dims& run, DimsRef shape, int64_t& next) {
    while (shape[next] == 1) ++next;
    run.push_back(next++);
  };
  while (volume(from.drop_front(next_from)) > 1) {
    Run& run = runs_.emplace_back();
    extend(run.from, from, next_from);
    while (const int64_t excess = volume(pick(from, run.from)) - volume(pick(to, run.to))) {
      excess > 0 ? extend(run.to, to, next_to) : extend(run.from, from, next_from);
    }
  }
}

std::optional<Dims> ReshapeMap::map_shape(DimsRef shape) const {
  if (shape.size() > from_.size()) return std::nullopt;
  const Dims aligned = with_rank(shape, std::ssize(from_));
  Dims mapped(to_.size(), 1);
  for (const Run& run : runs_) {
    const Dims sizes = pick(aligned, run.from);
    if (run.from.size() == 1 && run.to.size() == 1) {
      mapped[run.to[0]] = sizes[0];
    } else if (sizes == pick(from_, run.from)) {
      for (const int64_t dim : run.to) mapped[dim] = to_[dim];
    }
  }
  // Whatever the runs did not carry over must have been a one.
  return volume(mapped) == volume(shape) ? std::optional(mapped) : std::nullopt;
}

std::optional<int64_t> ReshapeMap::map_axis(int64_t dim) const {
  for (const Run& run : runs_) {
    if (run.from == Dims{dim} && run.to.size() == 1) return run.to[0];
  }
  return std::nullopt;
}

}  // namespace tensim::compiler
