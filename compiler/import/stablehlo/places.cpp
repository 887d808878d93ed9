#include "compiler/import/stablehlo/places.h"

#include <llvm/ADT/StringExtras.h>

namespace tensim::compiler::stablehlo {
namespace {

using mlir::NameLoc;

// Such as "jit(apply)/Encoder/Dense_0/dot_general". Around it there may be the primitive's name, with a colon.
StringRef name_stack(Location location) {
  auto name = dyn_cast<NameLoc>(location);
  if (name && name.getName().strref().ends_with(":")) name = dyn_cast<NameLoc>(name.getChildLoc());
  return name ? name.getName().strref() : "";
}

// Of "transpose(jvp(Encoder))", "backward.Encoder". Of "jit(apply)" and of control flow, nothing.
void add_scope(std::string& module, StringRef scope) {
  const auto add = [&](StringRef name) { module += (module.empty() || name.empty() ? "" : ".") + name.str(); };
  if (scope.starts_with("transpose(") && !StringRef(module).starts_with("backward")) add("backward");
  if (scope.contains("jit(") || scope.starts_with("branch_")) return;
  scope = scope.substr(scope.rfind('(') + 1).rtrim(')');
  if (!llvm::is_contained({"while", "body", "cond", "closed_call", "checkpoint", "rematted_computation"}, scope))
    add(scope);
}

// The innermost frame that is not in an installed package, or else the innermost.
std::optional<mlir::FileLineColLoc> users_line(Location location) {
  constexpr int kMostVisited = 256;
  std::optional<mlir::FileLineColLoc> innermost;
  SmallVector<Location> pending = {location};
  for (int visited = 0; visited < kMostVisited && !pending.empty(); ++visited) {
    const Location next = pending.pop_back_val();
    if (const auto name = dyn_cast<NameLoc>(next)) pending.push_back(name.getChildLoc());
    if (const auto call = dyn_cast<mlir::CallSiteLoc>(next)) pending.append({call.getCaller(), call.getCallee()});
    if (const auto fused = dyn_cast<mlir::FusedLoc>(next))
      llvm::append_range(pending, llvm::reverse(fused.getLocations()));
    const auto range = dyn_cast<mlir::FileLineColRange>(next);
    if (!range) continue;
    const auto line = mlir::FileLineColLoc::get(range.getFilename(), range.getStartLine(), 0);
    if (!range.getFilename().strref().contains("-packages/")) return line;
    if (!innermost) innermost = line;
  }
  return innermost;
}

}  // namespace

Place place_of(Operation* op, const Place& caller) {
  constexpr size_t kLongestPath = 500;
  Place place{caller.module, users_line(op->getLoc())};
  if (!place.line) place.line = caller.line;
  const StringRef stack = name_stack(op->getLoc());
  // A region's ops, unlike a function's, repeat the whole stack.
  if (stack.starts_with("jit(") && op->getParentOfType<FuncOp>().isPublic()) place.module.clear();
  if (stack.contains('/')) {
    for (const StringRef scope : llvm::split(stack.rsplit('/').first.take_front(kLongestPath), '/'))
      add_scope(place.module, scope);
  }
  return place;
}

Location location_of(Operation* op, const Place& place) {
  mlir::Builder builder(op->getContext());
  Location location = place.line ? Location(*place.line) : builder.getUnknownLoc();
  if (!place.module.empty()) location = NameLoc::get(builder.getStringAttr("jax::" + place.module), location);
  const StringRef stack = name_stack(op->getLoc());
  const StringRef own = stack.substr(stack.rfind('/') + 1);
  return NameLoc::get(
      builder.getStringAttr(own.empty() || own.contains('(') || own.contains(':') ? op->getName().stripDialect() : own),
      location);
}

std::string argument_name(FuncOp function, unsigned index) {
  if (const auto given = function.getArgAttrOfType<mlir::StringAttr>(index, "ttir.name")) return given.str();
  std::string name;
  for (const char character : name_stack(function.getArgument(index).getLoc())) {
    if (character != ']' && character != '\'') name += character == '[' ? '.' : character;
  }
  return name;
}

}  // namespace tensim::compiler::stablehlo
