#include "compiler/approximations.h"

#include "compiler/locations.h"
#include "kernels/core/description.h"

namespace tensim::compiler {
namespace {

using mlir::FusedLoc;

constexpr StringRef kKey = "tensim.approximation";

}  // namespace

Location with_approximation(Location location, StringRef text) {
  mlir::Builder builder(location.getContext());
  // A fusion's location stays one, so the note goes on its first op's.
  if (const auto fusion = dyn_cast<FusedLoc>(location);
      fusion && llvm::isa_and_present<mlir::UnitAttr>(fusion.getMetadata())) {
    SmallVector<Location> all(fusion.getLocations());
    all[0] = with_approximation(all[0], text);
    return builder.getFusedLoc(all, fusion.getMetadata());
  }
  return builder.getFusedLoc(location,
                             builder.getDictionaryAttr(builder.getNamedAttr(kKey, builder.getStringAttr(text))));
}

void note_approximation(Operation* op, StringRef text) { op->setLoc(with_approximation(op->getLoc(), text)); }

std::string noted_approximations(Location location) {
  // Aliases can nest locations without bound.
  constexpr int kMostVisited = 1024;
  std::string all;
  SmallVector<Location> pending = {location};
  for (int visited = 0; visited < kMostVisited && !pending.empty(); ++visited) {
    const auto fused = dyn_cast<FusedLoc>(pending.pop_back_val());
    if (!fused) continue;
    const auto notes = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(fused.getMetadata());
    if (const auto text = notes ? notes.getAs<mlir::StringAttr>(kKey) : nullptr)
      kernels::add_approximation(all, printable(text));
    llvm::append_range(pending, llvm::reverse(fused.getLocations()));
  }
  return all;
}

}  // namespace tensim::compiler
