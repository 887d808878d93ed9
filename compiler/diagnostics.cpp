#include "compiler/diagnostics.h"

#include <fmt/format.h>

#include "base/error.h"
#include "compiler/locations.h"

namespace tensim::compiler {
namespace {

constexpr size_t kLongestMessage = 600;
constexpr int kMostDetails = 24;
constexpr size_t kRepeatsShown = 8;

// Lines after the first are details, and are indented.
std::string printable_lines(const std::string& message) {
  llvm::SmallVector<StringRef> parts;
  StringRef(message).split(parts, '\n', kMostDetails);
  std::vector<std::string> lines;
  for (const StringRef part : parts) lines.push_back(printable(part.str(), kLongestMessage));
  return fmt::format("{}", fmt::join(lines, "\n    "));
}

std::string describe(const std::string& message, ArrayRef<Location> places) {
  const size_t details = std::min(message.find('\n'), message.size());
  const std::string name = module_path(places[0]).value_or(label(places[0]));
  if (isa<mlir::UnknownLoc>(places[0])) return message;
  std::string line = fmt::format("{}: {}", position(places[0]), message.substr(0, details));
  if (!name.empty()) line += fmt::format(" [{}]", name);
  const ArrayRef<Location> repeats = places.drop_front();
  std::vector<unsigned> lines;
  for (const Location place : repeats.take_front(kRepeatsShown)) lines.push_back(line_number(place));
  if (!repeats.empty()) line += fmt::format("; also at line {}", fmt::join(lines, ", "));
  if (repeats.size() > lines.size()) line += fmt::format(" and {} more", repeats.size() - lines.size());
  return line + message.substr(details);
}

}  // namespace

Diagnostics::Diagnostics(MLIRContext& context)
    : handler_(&context, [this](mlir::Diagnostic& diagnostic) {
        if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error) return;
        faults_[printable_lines(diagnostic.str())].push_back(diagnostic.getLocation());
      }) {
  context.printOpOnDiagnostic(false);
}

void Diagnostics::throw_if_any() const {
  std::vector<std::string> lines;
  for (const auto& [message, places] : faults_) lines.push_back(describe(message, places));
  if (lines.size() == 1) throw Error("{}", lines[0]);
  if (!lines.empty()) throw Error("the model has {} faults:\n  {}", lines.size(), fmt::join(lines, "\n  "));
}

}  // namespace tensim::compiler
