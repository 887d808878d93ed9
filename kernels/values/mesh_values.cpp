#include "kernels/values/mesh_values.h"

#include <map>

#include "base/error.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values part_of(const Values& whole, int dim, int index, int count) {
  if (dim < 0 || count == 1) return whole;
  Shape shape = whole.shape();
  const Shape strides = strides_of(shape);
  shape[dim] /= count;
  return read_strided(whole, shape, strides, index * shape[dim] * strides[dim]);
}

Values joined(std::span<const Values> parts, int dim) {
  if (dim < 0 || parts.size() == 1) return parts[0];
  Shape shape = parts[0].shape();
  shape[dim] *= std::ssize(parts);
  Values whole(shape, parts[0].dtype());
  Shape corner(shape.size());
  for (const Values& part : parts) {
    write_box(part, whole, corner);
    corner[dim] += part.shape()[dim];
  }
  return whole;
}

Shape local_shape(Shape whole, MeshShape mesh, Sharding sharding) {
  for (const int axis : {0, 1}) {
    if (sharding.at(axis) >= 0) whole.at(sharding.at(axis)) /= mesh.size(axis);
  }
  return whole;
}

MeshValues MeshValues::split(const Values& whole, MeshShape mesh, Sharding sharding) {
  if (sharding == kReplicated) return MeshValues(whole);
  std::vector<Values> chips;
  for (int row = 0; row < mesh.rows; ++row) {
    const Values band = part_of(whole, sharding[0], row, mesh.rows);
    for (int column = 0; column < mesh.columns; ++column)
      chips.push_back(row > 0 && sharding[0] < 0 ? chips[column] : part_of(band, sharding[1], column, mesh.columns));
  }
  return MeshValues(std::move(chips));
}

Values MeshValues::joined(MeshShape mesh, Sharding sharding) const {
  std::vector<Values> bands;
  for (int row = 0; row < (sharding[0] < 0 ? 1 : mesh.rows); ++row) {
    std::vector<Values> parts;
    parts.reserve(mesh.columns);
    for (int column = 0; column < mesh.columns; ++column) parts.push_back(on(row * mesh.columns + column));
    bands.push_back(kernels::joined(parts, sharding[1]));
  }
  return kernels::joined(bands, sharding[0]);
}

std::vector<MeshValues> evaluate(const Computation& computation, std::span<const MeshValues> inputs,
                                 Arithmetic arithmetic) {
  if (const auto* work = std::get_if<DeviceWork>(&computation.work); work != nullptr && group_of(work->call) != nullptr)
    return evaluate_collective(*work, inputs, arithmetic);
  size_t chips = 1;
  for (const MeshValues& input : inputs) chips = std::max(chips, input.all().size());
  std::map<std::vector<const float*>, std::vector<Values>> done;
  std::vector<std::vector<Values>> outputs(computation.outputs.size());
  for (int chip = 0; std::cmp_less(chip, chips); ++chip) {
    std::vector<Values> operands;
    std::vector<const float*> identity;
    for (const MeshValues& input : inputs) identity.push_back(operands.emplace_back(input.on(chip)).words());
    std::vector<Values>& results = done[identity];
    if (results.empty()) results = evaluate(computation, operands, arithmetic);
    for (size_t place = 0; place < outputs.size(); ++place) outputs[place].push_back(results[place]);
  }
  std::vector<MeshValues> on_mesh;
  on_mesh.reserve(outputs.size());
  for (std::vector<Values>& output : outputs) on_mesh.emplace_back(std::move(output));
  return on_mesh;
}

std::optional<std::string> split_fault(ShapeRef shape, MeshShape mesh, Sharding sharding) {
  for (const int axis : {0, 1}) {
    const int dim = sharding.at(axis);
    if (dim < 0) continue;
    if (dim >= std::ssize(shape)) return fmt::format("{} has no dimension {} to split", to_string(shape), dim);
    const int chips = sharding[0] == sharding[1] ? mesh.chips() : mesh.size(axis);
    if (shape[dim] % chips == 0) continue;
    int fewer = chips;
    while (shape[dim] % fewer != 0) --fewer;
    return fmt::format("dimension {} of {} has {} elements, which {} chips cannot share evenly. {} would fit, or {} {}",
                       dim, to_string(shape), shape[dim], chips, round_up(shape[dim], chips), fewer,
                       fewer == 1 ? "chip" : "chips");
  }
  return std::nullopt;
}

void check_mesh_axis(int64_t mesh_axis) {
  if (mesh_axis != 0 && mesh_axis != 1) throw Error("names the axis {}, and a mesh has the axes 0 and 1", mesh_axis);
}

Shape exchanged_shape(ShapeRef shape, MeshShape mesh, int mesh_axis, std::optional<int> split,
                      std::optional<int> joined) {
  check_mesh_axis(mesh_axis);
  Sharding sharding = kReplicated;
  if (split) sharding.at(mesh_axis) = axis_of(shape, *split);
  if (const std::optional<std::string> fault = split_fault(shape, mesh, sharding)) throw Error("{}", *fault);
  Shape result = local_shape(copy_of(shape), mesh, sharding);
  if (joined) result[axis_of(shape, *joined)] *= mesh.size(mesh_axis);
  return result;
}

}  // namespace tensim::kernels
