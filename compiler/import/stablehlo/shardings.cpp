#include "compiler/import/stablehlo/shardings.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "sim/board/mesh.h"

namespace tensim::compiler::stablehlo {
namespace {

struct Axis {
  StringRef name;
  int size = 1;
};

struct Mesh {
  StringRef name;
  SmallVector<Axis> all;
  SmallVector<Axis> axes;  // Those of several devices.

  [[nodiscard]] MeshShape shape() const {
    return {axes.size() == 2 ? axes[0].size : 1, axes.empty() ? 1 : axes.back().size};
  }
};

[[noreturn]] void refuse_text() { throw Refusal("a mesh or a sharding in it cannot be read"); }

// From <["x"=2, "y"=4], device_ids=[...]>.
Mesh read_mesh(StringRef name, const std::optional<Term>& body) {
  if (!body || body->entries.empty()) refuse_text();
  Mesh mesh{name};
  int64_t chips = 1;
  for (const Term::Entry& entry : body->entries[0][0].entries) {
    int64_t size = 0;
    if (entry.size() != 3 || !llvm::to_integer(entry[2].text, size, 10) || size < 1) refuse_text();
    if (size > sim::kMostChips / chips)
      throw Refusal(fmt::format("its mesh has more than {} devices", sim::kMostChips));
    chips *= size;
    mesh.all.push_back({entry[0].text, static_cast<int>(size)});
    if (size > 1) mesh.axes.push_back(mesh.all.back());
  }
  if (mesh.axes.size() > 2)
    throw Refusal(fmt::format("its mesh has {} axes of several devices, and a board has 2", mesh.axes.size()));
  if (!mesh.axes.empty() && !body->field("device_ids").empty())
    throw Refusal("its meshes have their devices in different orders");
  return mesh;
}

// JAX writes an op for each. torch_xla writes one string: {mesh = #sdy.mesh<...>, ...}.
SmallVector<Mesh> meshes_around(Operation* op) {
  SmallVector<Mesh> meshes;
  auto file = op->getParentOfType<ModuleOp>();
  for (Operation& other : file.getOps()) {
    if (name_of(&other) == "sdy.mesh")
      meshes.push_back(read_mesh(text(&other, "sym_name"), parse_named(attribute(&other, "mesh"))));
  }
  const auto string = llvm::dyn_cast_if_present<mlir::StringAttr>(frontend_attribute(file, "xla.sdy.meshes"));
  if (!meshes.empty() || !string) return meshes;
  const std::optional<Term> listed = parse_entries(string);
  if (!listed || listed->entries.size() != 1) refuse_text();
  for (const Term::Entry& entry : listed->entries[0][0].entries)
    meshes.push_back(read_mesh(entry[0].text, entry.back()));
  return meshes;
}

// Null for an axis of one device. TT-XLA's constraints name an axis by its place, and only one of several devices.
const Axis* find_axis(const Mesh& mesh, StringRef name) {
  const auto is_named = [&](const Axis& axis) { return axis.name == name; };
  if (size_t place = 0; llvm::none_of(mesh.all, is_named)) {
    if (!name.consume_front("mesh_idx_") || !llvm::to_integer(name, place, 10) ||
        place >= std::max<size_t>(mesh.all.size(), 2))
      throw Refusal("its sharding names an axis that the mesh lacks");
    name = mesh.all[std::min(place, mesh.all.size() - 1)].name;
  }
  const Axis* found = llvm::find_if(mesh.axes, is_named);
  return found == mesh.axes.end() ? nullptr : found;
}

// From <@mesh, [{"x"}, {}], unreduced={"y"}>, where the mesh may also be written out.
Layout read_layout(Operation* op, const Term& sharding) {
  if (sharding.entries.size() < 2) refuse_text();
  const Term& named = sharding.entries[0].back();
  Mesh mesh = named.is("<") ? read_mesh("", named) : Mesh();
  for (const Mesh& other : meshes_around(op)) {
    if (other.name == named.text.ltrim('@')) mesh = other;
  }
  Layout layout;
  if (mesh.axes.empty()) return layout;
  const MeshShape whole = file_mesh(op);
  if (mesh.shape().chips() != whole.chips()) throw Refusal("its sharding has a mesh other than the file's");
  if (!sharding.field("unreduced").empty()) throw Refusal("it keeps a sum unreduced");
  for (const auto [place, dimension] : llvm::enumerate(sharding.entries[1][0].entries)) {
    const int dim = static_cast<int>(place);
    for (const Term::Entry& entry : dimension[0].entries) {
      if (entry.size() > 1) throw Refusal("it splits along a part of a mesh's axis");
      const Axis* found = entry[0].is("?") ? nullptr : find_axis(mesh, entry[0].text);
      if (found == nullptr) continue;
      layout.swapped |= layout.sharding[1] == dim;
      // A single axis stands for both of a mesh that has two.
      if (found == mesh.axes.begin() && whole.rows > 1) layout.sharding[0] = dim;
      if (found == &mesh.axes.back()) layout.sharding[1] = dim;
    }
  }
  return layout;
}

}  // namespace

MeshShape file_mesh(Operation* op) {
  MeshShape chosen;
  for (const Mesh& mesh : meshes_around(op)) {
    const MeshShape own = mesh.shape();
    if (own.chips() == 1) continue;
    if (chosen.chips() > 1 && own != chosen && (own.chips() != chosen.chips() || std::min(own.rows, chosen.rows) > 1))
      throw Refusal(
          fmt::format("it has meshes of {} and {}, and a program runs on one", to_string(chosen), to_string(own)));
    chosen = std::max(chosen, own);
  }
  return chosen;
}

bool has_unread_shardings(FuncOp entry) {
  const auto splits = [](Attribute sharding) {
    const auto string = llvm::dyn_cast_if_present<mlir::StringAttr>(sharding);
    return string && string.strref().starts_with("{devices=");
  };
  bool found = false;
  for (unsigned index = 0; index < entry.getNumArguments(); ++index)
    found |= splits(entry.getArgAttr(index, "mhlo.sharding"));
  entry->getParentOp()->walk([&](Operation* op) { found |= splits(op->getAttr("mhlo.sharding")); });
  return found && file_mesh(entry).chips() == 1;
}

SmallVector<Layout> layouts_in(Operation* op, Attribute attribute) {
  if (!attribute) return {};
  const std::optional<Term> parsed = parse_named(attribute);
  if (!parsed || parsed->entries.empty()) refuse_text();
  if (parsed->text != "sharding_per_value") return {read_layout(op, *parsed)};
  return llvm::map_to_vector(parsed->entries[0][0].entries,
                             [&](const Term::Entry& each) { return read_layout(op, each[0]); });
}

}  // namespace tensim::compiler::stablehlo
