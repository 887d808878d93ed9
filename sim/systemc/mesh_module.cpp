#include "sim/systemc/mesh_module.h"

namespace tensim::sim {

MeshModule::MeshModule(const sc_core::sc_module_name& name, const Board& board, Fabric::Shape shape)
    : sc_module(name), shape_(shape), scheduler_("scheduler", board, shape.chips) {
  if (shape.chips < 1) throw Error("{} needs at least one chip", this->name());
  chips.init(shape.chips,
             [&](const char* chip, size_t) { return new ChipModule(chip, board, 2 * shape.links, &scheduler_); });
  for (int index = 0; index < shape.chips; ++index) {
    const std::optional<int> next = shape.neighbour(index, Direction::Forward);
    for (int link = 0; next && link < shape.links; ++link) {
      chips[index].ethernet[shape.channel(Direction::Forward, link)].connect(
          chips[*next].ethernet[shape.channel(Direction::Backward, link)]);
    }
  }
}

void MeshModule::load(Fabric& programs) {
  if (programs.shape() != shape_) throw Error("{} and its Fabric differ in their chips, links or ring", name());
  for (int index = 0; index < shape_.chips; ++index) chips[index].check_can_take(programs.chip(index));
  scheduler_.load(*programs.engine());
  for (int index = 0; index < shape_.chips; ++index) chips[index].take(programs.chip(index));
}

}  // namespace tensim::sim
