#include "viz/mesh_load.h"

namespace tensim::viz {
namespace {

void add(MeshLoad& load, const runtime::Simulation& simulation, double clock_mhz) {
  const kernels::ChipGroup* group = group_of(simulation.spec);
  if (group == nullptr || group->mesh != load.mesh) {
    for (MeshLoad::Chip& chip : load.chips) chip.kernel_ns += simulation.kernel_ns;
    return;
  }
  load.rings.at(group->axis) |= group->ring;
  for (int index = 0; index < load.mesh.chips(); ++index) {
    const sim::ChipStats& stats = simulation.stats.chips.at(load.mesh.position(index, group->axis));
    MeshLoad::Chip& chip = load.chips[index];
    chip.kernel_ns += stats.duration.count * 1000 / clock_mhz;
    for (const int way : {0, 1})
      chip.sending_ns.at(group->axis).at(way) += stats.ethernet.at(way).count * 1000 / clock_mhz;
  }
}

MeshLoad idle(MeshShape mesh, double span_ns) { return {mesh, std::vector<MeshLoad::Chip>(mesh.chips()), {}, span_ns}; }

}  // namespace

MeshLoad load_of(const runtime::Profile& profile) {
  MeshLoad load = idle(profile.mesh, profile.total_ns);
  for (const runtime::ProfiledOp& op : profile.ops) add(load, profile.simulation_of(op), profile.board.clock_mhz);
  return load;
}

MeshLoad load_of(const runtime::Profile& profile, const runtime::Simulation& simulation) {
  MeshLoad load = idle(profile.mesh, simulation.kernel_ns);
  add(load, simulation, profile.board.clock_mhz);
  return load;
}

}  // namespace tensim::viz
