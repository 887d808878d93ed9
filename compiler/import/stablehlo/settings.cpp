#include "compiler/import/stablehlo/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Verifier.h>

namespace tensim::compiler::stablehlo {

Settings::Settings(Operation* op, std::initializer_list<StringRef> known) {
  const bool has_strings = is(op, "custom_call") && text(op, "call_target_name").starts_with("tt.");
  const StringRef holder = has_strings           ? kFrontendAttributes
                           : is(op, "composite") ? "composite_attributes"
                                                 : "tt.composite_attributes";
  const auto given = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(attribute(op, holder));
  for (const mlir::NamedAttribute setting : given ? given.getValue() : ArrayRef<mlir::NamedAttribute>()) {
    const StringRef name = setting.getName();
    // XLA keeps notes of its own there.
    if (name.starts_with("xla.") || name.starts_with("_xla")) continue;
    if (!llvm::is_contained(known, name)) throw Refusal("it has the unknown attribute " + name.str());
    all_.push_back(setting);
  }
}

std::optional<double> Settings::real(StringRef name) const {
  const Attribute given = get(name);
  if (!given) return std::nullopt;
  if (const auto number = dyn_cast<mlir::FloatAttr>(given)) return number.getValueAsDouble();
  if (isa<mlir::IntegerAttr>(given)) return integer(name);
  const auto string = dyn_cast<mlir::StringAttr>(given);
  if (double number = 0; string && llvm::to_float(string.strref(), number)) return number;
  throw Refusal("its " + name.str() + " is not a number");
}

std::optional<int64_t> Settings::integer(StringRef name) const {
  const Attribute given = get(name);
  if (!given) return std::nullopt;
  if (const auto number = dyn_cast<mlir::IntegerAttr>(given); number && number.getValue().isSignedIntN(32))
    return number.getValue().getSExtValue();
  const auto string = dyn_cast<mlir::StringAttr>(given);
  if (int32_t number = 0; string && llvm::to_integer(string.strref(), number, 10)) return number;
  throw Refusal("its " + name.str() + " is not an integer of 32 bits");
}

int64_t Settings::needed_integer(StringRef name) const {
  if (const std::optional<int64_t> number = integer(name)) return *number;
  throw Refusal("it lacks the attribute " + name.str());
}

bool Settings::flag(StringRef name, bool otherwise) const {
  const Attribute given = get(name);
  if (!given) return otherwise;
  if (const auto truth = dyn_cast<mlir::BoolAttr>(given)) return truth.getValue();
  const auto string = dyn_cast<mlir::StringAttr>(given);
  const std::string word = string ? string.strref().lower() : "";
  if (word != "true" && word != "false") throw Refusal("its " + name.str() + " is neither True nor False");
  return word == "true";
}

void expect_operands(Lowering& op, size_t least, size_t most, unsigned results) {
  if (op.in.size() < least || op.in.size() > most || llvm::is_contained(op.in, Value()) ||
      op.op->getNumResults() != results)
    throw Refusal("it has the wrong number of operands or results");
  op.in.resize(most);
}

void expect_valid(Operation* made) {
  std::string reason;
  const mlir::ScopedDiagnosticHandler handler(made->getContext(),
                                              [&](mlir::Diagnostic& fault) { reason = fault.str(); });
  if (failed(mlir::verify(made))) throw Refusal(reason);
}

}  // namespace tensim::compiler::stablehlo
