#include "runtime/profile/saved_checks.h"

#include <algorithm>

#include "base/described_json.h"
#include "sim/board/mesh.h"
#include "sim/noc/torus.h"

namespace tensim::runtime {
namespace {

void require(bool holds, const std::string& place, const char* member, const char* fault) {
  if (holds) return;
  JsonMismatch mismatch(fault);
  mismatch.place = place + member;
  throw JsonMismatch(mismatch);
}

bool is_time(double value) { return value >= 0 && value < 1e18; }
bool is_l1_size(Bytes size) { return size >= Bytes() && size <= Bytes(int64_t{1} << 40); }
bool is_core(LogicalCore core) {
  return CoreRange{{0, 0}, {sim::kLongestNocSide, sim::kLongestNocSide}}.contains(core);
}

bool is_mesh(MeshShape mesh) {
  return std::min(mesh.rows, mesh.columns) > 0 && std::max(mesh.rows, mesh.columns) <= sim::kMostChips &&
         mesh.chips() <= sim::kMostChips;
}

bool is_shape(const kernels::Shape& shape) {
  double volume = 1;
  for (const int64_t size : shape) volume *= static_cast<double>(std::max<int64_t>(size, 1));
  return shape.size() <= 16 && volume <= 0x1p44 && std::ranges::all_of(shape, [](int64_t size) { return size >= 0; });
}

bool is_sound(const kernels::TensorSpec& tensor) {
  if (!is_shape(tensor.shape) || !is_shape(tensor.padded_to)) return false;
  const std::optional<kernels::ShardSpec>& shard = tensor.memory.shard;
  if (!shard) return !tensor.sharded();
  const auto is_range = [](const CoreRange& range) {
    return is_core(range.first) && is_core(range.last) && range.contains(range.first);
  };
  return shard->height > 0 && shard->width > 0 && is_shape({shard->height, shard->width}) && !shard->grid.empty() &&
         shard->grid.size() <= 1024 && std::ranges::all_of(shard->grid, is_range);
}

void check_simulation(const Simulation& simulation, const std::string& place) {
  check_saved(simulation.spec, place + "/spec");
  require(is_time(simulation.kernel_ns), place, "/kernel_ns", "is not a time");
  require(is_time(simulation.stats.duration.count), place, "/stats/duration", "is not a time");
  const kernels::ChipGroup* group = group_of(simulation.spec);
  require(std::ssize(simulation.stats.chips) == (group != nullptr ? group->chips() : 0), place, "/stats/chips",
          "does not have the op's chips");
  for (const sim::CoreStats& core : simulation.stats.cores) {
    const auto has_times = [](const std::optional<sim::TimeSplit>& split) {
      return !split || (is_time(split->start.count) && is_time(split->end.count));
    };
    require(is_core(core.core) && is_l1_size(core.l1_used) && std::ranges::all_of(core.riscs, has_times), place,
            "/stats/cores", "has a core, a time or a size out of range");
  }
}

}  // namespace

void check_saved(const kernels::DeviceOp& op, const std::string& place) {
  constexpr const char* kFault = "is empty, or has a shape or shards that no tensor can";
  require(!op.inputs.empty() && std::ranges::all_of(op.inputs, is_sound), place, "/inputs", kFault);
  require(!op.outputs.empty() && std::ranges::all_of(op.outputs, is_sound), place, "/outputs", kFault);
  const kernels::ChipGroup* group = group_of(op);
  require(group == nullptr || (is_mesh(group->mesh) && (group->axis == 0 || group->axis == 1)), place, "/params",
          "has a mesh or an axis out of range");
}

void check_saved(const Profile& profile) {
  require(is_time(profile.total_ns), "", "/total_ns", "is not a time");
  require(profile.board.clock_mhz >= 1 && profile.board.clock_mhz <= 1e5, "", "/board/clock_mhz", "is out of range");
  require(is_core({profile.board.grid.x - 1, profile.board.grid.y - 1}), "", "/board/grid", "is out of range");
  require(is_mesh(profile.mesh) && is_mesh(profile.options.mesh.value_or(profile.mesh)), "", "/mesh",
          "is out of range");
  for (const compiler::Override& pin : profile.options.overrides) {
    if (pin.kernel) check_saved(*pin.kernel, "/options/overrides/kernel");
  }
  for (size_t index = 0; index < profile.simulations.size(); ++index)
    check_simulation(profile.simulations[index], fmt::format("/simulations/{}", index));
  for (size_t index = 0; index < profile.ops.size(); ++index) {
    const ProfiledOp& op = profile.ops[index];
    const std::string place = fmt::format("/ops/{}", index);
    require(op.simulation < profile.simulations.size(), place, "/simulation", "is past the end of /simulations");
    require(is_time(op.gap_ns), place, "/gap_ns", "is not a time");
    require(is_time(op.start_ns) && (index == 0 || op.start_ns >= profile.ops[index - 1].start_ns), place, "/start_ns",
            "is not a time after that of the op before");
    require(std::ranges::all_of(op.reads, [&](size_t read) { return read < index; }), place, "/reads",
            "names an op that does not come before");
    require(is_l1_size(op.l1_scratch.value_or(Bytes())), place, "/l1_scratch", "is out of range");
  }
  for (const HeldTensor& tensor : profile.l1_tensors) {
    require(tensor.first <= tensor.last && tensor.last < profile.ops.size() && is_l1_size(tensor.address) &&
                is_l1_size(tensor.size),
            "", "/l1_tensors", "has an op or an address out of range");
  }
}

}  // namespace tensim::runtime
