#include "compiler/stablehlo/shardings.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "sim/mesh.h"

namespace tensim::compiler::stablehlo {
namespace {

using Axes = SmallVector<std::pair<StringRef, int>>;

// Calls `visit` with the groups of each match.
void for_each_match(const llvm::Regex& pattern, StringRef text, llvm::function_ref<void(ArrayRef<StringRef>)> visit) {
  for (SmallVector<StringRef> groups; pattern.match(text, &groups);) {
    visit(groups);
    text = text.substr(groups[0].end() - text.begin());
  }
}

Axes axes_of(Operation* mesh) {
  static const llvm::Regex kAxis(R"re("([^"]*)"=([0-9]+))re");
  const StringRef text = opaque_text(mesh, "mesh");
  Axes axes;
  int64_t chips = 1;
  for_each_match(kAxis, text, [&](ArrayRef<StringRef> groups) {
    int size = 0;
    if (!llvm::to_integer(groups[2], size, 10) || chips * size > sim::kMostChips)
      throw Refusal(fmt::format("its mesh has more than {} devices", sim::kMostChips));
    chips *= size;
    if (size > 1) axes.emplace_back(groups[1], size);
  });
  if (axes.size() > 2)
    throw Refusal(fmt::format("its mesh has {} axes of several devices, and a board has 2", axes.size()));
  if (!axes.empty() && text.contains("device_ids")) throw Refusal("its meshes have their devices in different orders");
  return axes;
}

SmallVector<Operation*> meshes_around(Operation* op) {
  SmallVector<Operation*> meshes;
  for (Operation& other : op->getParentOfType<ModuleOp>().getOps()) {
    if (name_of(&other) == "sdy.mesh") meshes.push_back(&other);
  }
  return meshes;
}

MeshShape shape_of(const Axes& axes) {
  return {axes.size() == 2 ? axes[0].second : 1, axes.empty() ? 1 : axes.back().second};
}

Layout read_layout(const Axes& axes, MeshShape mesh, StringRef dimensions) {
  static const llvm::Regex kDimension(R"re(\{[^}]*\})re");
  static const llvm::Regex kName(R"re("([^"]*)"(:?))re");
  Layout layout;
  int dim = 0;
  for_each_match(kDimension, dimensions, [&](ArrayRef<StringRef> entry) {
    for_each_match(kName, entry[0], [&](ArrayRef<StringRef> name) {
      const auto* found = llvm::find_if(axes, [&](const auto& axis) { return axis.first == name[1]; });
      if (!name[2].empty()) throw Refusal("it splits along a part of a mesh's axis");
      if (found == axes.end()) return;
      layout.swapped |= layout.sharding[1] == dim;
      // A single axis stands for both of a mesh that has two.
      if (found == axes.begin() && mesh.rows > 1) layout.sharding[0] = dim;
      if (found == &axes.back()) layout.sharding[1] = dim;
    });
    ++dim;
  });
  return layout;
}

}  // namespace

MeshShape file_mesh(Operation* op) {
  MeshShape chosen;
  for (Operation* mesh : meshes_around(op)) {
    const MeshShape own = shape_of(axes_of(mesh));
    if (own.chips() == 1) continue;
    if (chosen.chips() > 1 && own != chosen && (own.chips() != chosen.chips() || std::min(own.rows, chosen.rows) > 1))
      throw Refusal(
          fmt::format("it has meshes of {} and {}, and a program runs on one", to_string(chosen), to_string(own)));
    chosen = std::max(chosen, own);
  }
  return chosen;
}

SmallVector<Layout> layouts_in(Operation* op, Attribute attribute) {
  static const llvm::Regex kEach(R"re(<@([^,]+), \[((\{[^}]*\}[p0-9, ]*)*)\]([^>]*)>)re");
  const auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueAttr>(attribute);
  SmallVector<Layout> layouts;
  for_each_match(kEach, opaque ? opaque.getAttrData() : "", [&](ArrayRef<StringRef> groups) {
    if (groups[4].contains("unreduced")) throw Refusal("it keeps a sum unreduced");
    Axes axes;
    for (Operation* mesh : meshes_around(op)) {
      if (text(mesh, "sym_name") == groups[1]) axes = axes_of(mesh);
    }
    layouts.push_back(read_layout(axes, file_mesh(op), groups[2]));
  });
  return layouts;
}

}  // namespace tensim::compiler::stablehlo
