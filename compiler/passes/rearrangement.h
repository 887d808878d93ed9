// A permute or a reshape, run backwards: from the arrangement of its result to that of its input.
#pragma once

#include "compiler/passes/reshape_map.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

class Rearrangement {
 public:
  // `seed` is a ttir.permute or a ttir.reshape.
  explicit Rearrangement(Operation* seed);

  // Whether `op` can do the same work on rearranged operands.
  [[nodiscard]] bool passes_through(Operation* op) const;
  // Such an op, on `operands` that are rearranged.
  Value rebuild(GraphBuilder& graph, Operation* op, ValueRange operands) const;

  // These take the operands and results of such ops.
  [[nodiscard]] Dims shape_for(Value value) const { return *map_shape(shape_of(value)); }
  Value apply(GraphBuilder& graph, Value value) const;
  Value undo(GraphBuilder& graph, Value rearranged, DimsRef shape) const;

  // Whether `op` would merge with this rearrangement, being a permute or a reshape as it is.
  [[nodiscard]] bool merges_with(Operation* op) const;
  // Whether nothing would then be left to move, for an op that makes a value or one that uses it.
  [[nodiscard]] bool cancels_producer(Operation* op) const;
  [[nodiscard]] bool cancels_user(Operation* op) const;

 private:
  [[nodiscard]] std::optional<Dims> map_shape(DimsRef shape) const;
  [[nodiscard]] std::optional<int64_t> map_axis(int64_t dim) const;

  int64_t rank_;
  Dims permutation_;  // The seed's, or empty for a reshape.
  std::optional<ReshapeMap> reshape_;
};

}  // namespace tensim::compiler
