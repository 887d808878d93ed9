// Where the experts are that the tokens of a mixture have chosen.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

class Values;
class MeshValues;

// For one line of chips. Tokens are counted through the line, and each has the same number of choices.
struct Routing {
  static constexpr int kElsewhere = -1;

  int chips = 1;  // Of the line,
  int lines = 1;  // and how many such lines share the experts.
  int64_t choices = 1;
  std::vector<int> holders;  // For each choice of each token. Empty: they are dealt out to all chips in turn.

  // The place in the line of the chip that has the expert.
  [[nodiscard]] int holder(int64_t token, int64_t choice) const;
  [[nodiscard]] std::vector<int64_t> choices_on(int chip, int64_t token) const;
  // Throws an Error unless it routes so many tokens, along a line of that length.
  void check(int64_t tokens, int line_length) const;
  [[nodiscard]] std::string approximation() const;
  bool operator==(const Routing&) const = default;
};
BOOST_DESCRIBE_STRUCT(Routing, (), (chips, lines, choices, holders))

Routing even_routing(const ChipGroup& group, int64_t choices);

// A mapping is [1, 1, experts, chips] with a 1 where the chip has the expert, or rows of [experts] with each one's
// chip.
int64_t experts_in(ShapeRef mapping);
bool holds_expert(const Values& mapping, int chip, int64_t expert);
// Those of a chip, in order. Throws an Error unless they are `count`.
std::vector<int64_t> experts_on(const Values& mapping, int chip, int64_t count);
// Of a mapping of the first kind. Throws an Error unless the mesh's chips share its experts evenly.
int64_t experts_on_each(ShapeRef mapping, MeshShape mesh);

// The holders on the line that has the most work, or none if the values are not known. With `is_gathered`, each chip
// has the indices of all its line's tokens.
std::vector<int> busiest_holders(const ChipGroup& group, const MeshValues& indices, const MeshValues& mapping,
                                 bool is_gathered);

// Each gives the rule that is broken, or null. The tables are the experts' indices and mapping.
const char* table_refusal(std::initializer_list<TensorSpec> tables);
const char* routed_operand_refusal(const TensorSpec& tokens, std::initializer_list<TensorSpec> tables);

}  // namespace tensim::kernels
