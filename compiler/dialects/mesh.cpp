#include "compiler/dialects/mesh.h"

#include "sim/board/mesh.h"

namespace tensim::compiler {
namespace {

DimsRef function_integers(Operation* op, StringRef name) {
  Operation* function = isa<FuncOp>(op) ? op : op->getParentOfType<FuncOp>().getOperation();
  const auto list = function != nullptr ? function->getAttrOfType<mlir::DenseI64ArrayAttr>(name) : nullptr;
  return list ? list.asArrayRef() : DimsRef();
}

}  // namespace

MeshShape mesh_of(Operation* op) {
  const DimsRef sides = function_integers(op, kMesh);
  const bool is_sound = sides.size() == 2 && std::min(sides[0], sides[1]) > 0 && volume(sides) <= sim::kMostChips;
  return is_sound ? MeshShape{static_cast<int>(sides[0]), static_cast<int>(sides[1])} : MeshShape();
}

void set_mesh(FuncOp function, MeshShape mesh) {
  function->setAttr(kMesh, mlir::DenseI64ArrayAttr::get(function.getContext(), {mesh.rows, mesh.columns}));
}

kernels::ChipGroup group_of(Operation* op, int64_t mesh_axis) {
  const DimsRef fabric = function_integers(op, kFabric);
  kernels::ChipGroup group{mesh_of(op), static_cast<int>(mesh_axis)};
  if (fabric.size() == 3)
    std::tie(group.links, group.ring) = std::pair(static_cast<int>(fabric[0]), fabric[1 + mesh_axis] != 0);
  return group;
}

std::optional<Sharding> sharding_in(Attribute attribute) {
  const auto list = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(attribute);
  if (!list || list.size() != 2) return std::nullopt;
  const auto dim = [&](int index) { return static_cast<int>(std::clamp<int64_t>(list[index], -1, kMaxRank)); };
  return Sharding{dim(0), dim(1)};
}

Attribute sharding_attribute(MLIRContext* context, Sharding sharding) {
  return mlir::DenseI64ArrayAttr::get(context, {sharding[0], sharding[1]});
}

std::optional<Dims> axes_of_groups(MeshShape mesh, DimsRef chips, int64_t group_size) {
  if (group_size == 1) return Dims();
  if (group_size < 1 || std::ssize(chips) != mesh.chips()) return std::nullopt;
  const auto steps_by = [&](int stride) {
    return llvm::all_of(llvm::enumerate(chips), [&](const auto& entry) {
      const int64_t place = static_cast<int64_t>(entry.index()) % group_size;
      return place == 0 || entry.value() == chips[entry.index() - 1] + stride;
    });
  };
  for (const int axis : {0, 1}) {
    if (group_size == mesh.size(axis) && steps_by(mesh.stride(axis))) return Dims{axis};
  }
  return group_size == mesh.chips() && steps_by(1) ? std::optional(Dims{0, 1}) : std::nullopt;
}

std::optional<int> axis_of_pairs(MeshShape mesh, DimsRef pairs) {
  if (pairs.size() % 2 != 0 || llvm::any_of(pairs, [&](int64_t chip) { return chip < 0 || chip >= mesh.chips(); }))
    return std::nullopt;
  for (const int axis : {1, 0}) {
    const auto line = [&](size_t place) { return mesh.position(static_cast<int>(pairs[place]), 1 - axis); };
    bool within = true;
    for (size_t place = 0; place < pairs.size(); place += 2) within &= line(place) == line(place + 1);
    if (within) return axis;
  }
  return std::nullopt;
}

}  // namespace tensim::compiler
