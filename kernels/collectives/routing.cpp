#include "kernels/collectives/routing.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/mesh_values.h"

namespace tensim::kernels {
namespace {

std::vector<int> holders_on_line(const std::vector<int>& chips, const MeshValues& indices, const Values& mapping,
                                 bool is_gathered) {
  std::vector<int> holders;
  for (const int source : std::span(chips).first(is_gathered ? 1 : chips.size())) {
    const Values& own = indices.on(source);
    for (int64_t place = 0; place < own.size(); ++place) {
      const int64_t expert = index_at(own, place, experts_in(mapping.shape()));
      const auto found = std::ranges::find_if(chips, [&](int chip) { return holds_expert(mapping, chip, expert); });
      holders.push_back(found == chips.end() ? Routing::kElsewhere : static_cast<int>(found - chips.begin()));
    }
  }
  return holders;
}

}  // namespace

// The deal starts at the second chip, so that even one choice leaves the first.
int Routing::holder(int64_t token, int64_t choice) const {
  const int64_t turn = token * choices + choice;
  if (!holders.empty()) return holders[turn];
  return turn % lines == 0 ? static_cast<int>((turn / lines + 1) % chips) : kElsewhere;
}

std::vector<int64_t> Routing::choices_on(int chip, int64_t token) const {
  std::vector<int64_t> found;
  for (int64_t choice = 0; choice < choices; ++choice) {
    if (holder(token, choice) == chip) found.push_back(choice);
  }
  return found;
}

void Routing::check(int64_t tokens, int line_length) const {
  const auto is_on_line = [&](int holder) { return holder >= kElsewhere && holder < chips; };
  if (chips != line_length || lines < 1 || choices < 1 || !std::ranges::all_of(holders, is_on_line) ||
      (!holders.empty() && std::ssize(holders) != tokens * choices))
    throw Error("the routing is not one of {} tokens on {} chips", tokens, line_length);
}

std::string Routing::approximation() const {
  return holders.empty() ? "the tokens are taken to choose the experts evenly" : "";
}

Routing even_routing(const ChipGroup& group, int64_t choices) {
  return {group.chips(), group.mesh.chips() / group.chips(), choices};
}

int64_t experts_in(ShapeRef mapping) { return mapping.size() == 4 ? mapping[2] : mapping.back(); }

bool holds_expert(const Values& mapping, int chip, int64_t expert) {
  const int64_t width = mapping.dim(-1);
  if (mapping.rank() == 4) return mapping.integer(expert * width + chip) == 1;
  return mapping.integer(chip % (mapping.size() / width) * width + expert) == chip;
}

std::vector<int64_t> experts_on(const Values& mapping, int chip, int64_t count) {
  std::vector<int64_t> own;
  for (int64_t expert = 0; expert < experts_in(mapping.shape()); ++expert) {
    if (holds_expert(mapping, chip, expert)) own.push_back(expert);
  }
  if (std::ssize(own) != count)
    throw Error("the expert mapping gives chip {} {} experts, and each must have {}", chip, own.size(), count);
  return own;
}

int64_t experts_on_each(ShapeRef mapping, MeshShape mesh) {
  expect_rank("the expert mapping", mapping, 4);
  expect_shape("the expert mapping", mapping, {1, 1, mapping[2], mesh.chips()});
  if (mapping[2] % mesh.chips() != 0) throw Error("{} chips cannot share {} experts evenly", mesh.chips(), mapping[2]);
  return mapping[2] / mesh.chips();
}

std::vector<int> busiest_holders(const ChipGroup& group, const MeshValues& indices, const MeshValues& mapping,
                                 bool is_gathered) {
  std::vector<int> busiest;
  const auto load = [](const std::vector<int>& holders) {
    return std::ssize(holders) - std::ranges::count(holders, Routing::kElsewhere);
  };
  for (int first = 0; first < group.mesh.chips() && !indices.empty() && !mapping.empty(); ++first) {
    if (group.mesh.position(first, group.axis) != 0) continue;
    std::vector<int> chips(group.chips());
    for (int place = 0; place < group.chips(); ++place) chips[place] = first + place * group.mesh.stride(group.axis);
    std::vector<int> own = holders_on_line(chips, indices, mapping.on(first), is_gathered);
    if (busiest.empty() || load(own) > load(busiest)) busiest = std::move(own);
  }
  return busiest;
}

const char* routed_operand_refusal(const TensorSpec& tokens, std::initializer_list<TensorSpec> tables) {
  if (tokens.tiled() || tokens.dtype != DataType::BFloat16) return "the tokens must be bfloat16, and row-major";
  return table_refusal(tables);
}

const char* table_refusal(std::initializer_list<TensorSpec> tables) {
  const auto is_taken = [](const TensorSpec& table) { return !table.tiled() && table.dtype == DataType::UInt16; };
  return std::ranges::all_of(tables, is_taken) ? nullptr
                                               : "the experts' indices and mapping must be uint16, and row-major";
}

}  // namespace tensim::kernels
