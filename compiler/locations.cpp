#include "compiler/locations.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "base/printable.h"

namespace tensim::compiler {
namespace {

using mlir::FileLineColRange;
using mlir::NameLoc;

bool is_fusion(mlir::FusedLoc location) {
  return location && llvm::isa_and_present<mlir::UnitAttr>(location.getMetadata());
}

// Outermost first. Aliases can nest locations without bound, so this neither recurses nor goes on for ever.
template <typename Kind>
SmallVector<Kind> parts(Location location) {
  constexpr int kMostVisited = 128;
  SmallVector<Kind> found;
  SmallVector<Location> pending = {location};
  for (int visited = 0; visited < kMostVisited && !pending.empty(); ++visited) {
    const Location next = pending.pop_back_val();
    if (const auto part = dyn_cast<Kind>(next)) found.push_back(part);
    if (const auto name = dyn_cast<NameLoc>(next)) pending.push_back(name.getChildLoc());
    if (const auto call = dyn_cast<mlir::CallSiteLoc>(next)) pending.push_back(call.getCallee());
    if (const auto fused = dyn_cast<mlir::FusedLoc>(next)) {
      llvm::append_range(pending, llvm::reverse(fused.getLocations().take_front(is_fusion(fused) ? 1 : kMostVisited)));
    }
  }
  return found;
}

std::string file_and_line(StringRef file, unsigned line) {
  constexpr size_t kLongestPath = 1024;
  const std::string name = printable(file, kLongestPath);
  return line == 0 ? name : fmt::format("{}:{}", name, line);
}

}  // namespace

std::string position(Location location) {
  const auto places = parts<FileLineColRange>(location);
  return places.empty() ? "model" : file_and_line(places[0].getFilename(), places[0].getStartLine());
}

unsigned line_number(Location location) {
  const auto places = parts<FileLineColRange>(location);
  return places.empty() ? 0 : places[0].getStartLine();
}

std::string origin(Location location) {
  auto places = parts<FileLineColRange>(location);
  llvm::erase_if(places, [](FileLineColRange place) { return place.getStartLine() == 0; });
  if (places.empty()) return "";
  const FileLineColRange best = places[places.size() > 1 ? 1 : 0];
  return file_and_line(llvm::sys::path::filename(best.getFilename()), best.getStartLine());
}

std::string label(Location location) {
  const auto names = parts<NameLoc>(location);
  return names.empty() ? "" : printable(names[0].getName());
}

std::optional<std::string> module_path(Location location) {
  const auto names = parts<NameLoc>(location);
  SmallVector<StringRef> modules;
  for (const NameLoc name : llvm::reverse(names)) {
    const StringRef module = name.getName().strref().rsplit("::").second;
    if (!module.empty()) modules.push_back(module);
  }
  if (modules.empty()) return std::nullopt;
  return printable(llvm::join(modules, "."));
}

std::string module_in_label(Location location) {
  for (const NameLoc name : parts<NameLoc>(location)) {
    const auto [classes, rest] = name.getName().strref().rsplit("]|");
    if (!rest.empty()) return printable(classes.substr(classes.rfind('|') + 1).split('[').second);
  }
  return "";
}

Location fused_location(Operation* anchor, ArrayRef<Operation*> others) {
  SmallVector<Location> all = {anchor->getLoc()};
  for (Operation* op : others) all.push_back(op->getLoc());
  // This form also unpacks earlier fusions.
  return mlir::FusedLoc::get(all, mlir::UnitAttr::get(anchor->getContext()), anchor->getContext());
}

std::vector<std::string> origins(Location location) {
  const auto fused = dyn_cast<mlir::FusedLoc>(location);
  std::vector<std::string> keys;
  for (const Location each : is_fusion(fused) ? fused.getLocations() : ArrayRef(location)) {
    const std::string key = module_path(each).value_or("") + "@" + origin(each);
    if (!llvm::is_contained(keys, key)) keys.push_back(key);
  }
  return keys;
}

std::vector<std::string> labels(Location location) {
  const auto fused = dyn_cast<mlir::FusedLoc>(location);
  std::vector<std::string> keys;
  for (const Location each : is_fusion(fused) ? fused.getLocations() : ArrayRef(location)) {
    // Tenstorrent's passes wrap a label in others, and its front ends wrap the names of modules in it.
    auto names = parts<NameLoc>(each);
    llvm::erase_if(names, [](NameLoc name) {
      return name.getName().strref().starts_with("unknown|") || name.getName().strref().contains("::");
    });
    const std::string text = names.empty() ? origin(each) : names.back().getName().str();
    const std::string key = llvm::utohexstr(llvm::xxh3_64bits(text));
    if (!llvm::is_contained(keys, key)) keys.push_back(key);
  }
  return keys;
}

std::string printable(StringRef text, size_t longest) {
  std::string shown = text.take_front(longest).str();
  std::ranges::replace_if(shown, llvm::isSpace, ' ');
  shown = tensim::printable(shown);
  return text.size() > longest ? shown + "..." : shown;
}

}  // namespace tensim::compiler
