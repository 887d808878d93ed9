// An op on its way from one version's spelling to ours, and the steps that it goes through.
#pragma once

#include "compiler/dialects/tensors.h"

namespace tensim::compiler {

inline constexpr llvm::StringLiteral kWeightDtype = "ttcore.weight_dtype";

// Each step takes the attributes that it understands. What is left, the registered op must declare.
struct RawOp {
  Operation* parsed = nullptr;
  std::string name;  // Without the dialect.
  SmallVector<Value> operands;
  SmallVector<Type> results;
  mlir::NamedAttrList attributes;
  mlir::NamedAttrList marks;       // For expand_ops.
  SmallVector<std::string> asked;  // The names that the steps looked for, which an error may suggest.

  // Null if it is absent.
  Attribute take(StringRef attribute) {
    asked.push_back(attribute.str());
    return attributes.erase(attribute);
  }
  template <typename Kind>
  [[nodiscard]] Kind get(StringRef attribute) const {
    return llvm::dyn_cast_if_present<Kind>(attributes.get(attribute));
  }
  [[nodiscard]] bool is(std::initializer_list<StringRef> names) const { return llvm::is_contained(names, name); }
  [[nodiscard]] mlir::Builder builder() const { return mlir::Builder(parsed->getContext()); }
  // Under the name that the file gives the op.
  [[nodiscard]] mlir::InFlightDiagnostic fault() const {
    return mlir::emitError(parsed->getLoc()) << "'ttir." << parsed->getName().stripDialect() << "' op ";
  }
};

// Unset for anything but an integer that 64 bits hold.
std::optional<int64_t> as_integer(Attribute given);

// Each fails after reporting a fault.

// In versions.cpp. Gives it our names, widths and order of operands.
LogicalResult respell(RawOp& raw);
// In collectives.cpp. That step for an op between chips. It leaves any other alone.
LogicalResult respell_collective(RawOp& raw);

// In attributes.cpp. Takes an attribute such as #ttcore.reduce_type<sum>, or a string. Empty if it is absent.
FailureOr<StringRef> take_enumerator(RawOp& raw, StringRef attribute, ArrayRef<StringRef> allowed);
// An enumerator becomes a string, under the name `as`.
LogicalResult respell_enumerator(RawOp& raw, StringRef name, ArrayRef<StringRef> allowed, StringRef as);
// Checks and takes the attributes that repeat the types or change nothing. The rest must be among `declared`.
LogicalResult check_attributes(RawOp& raw, ArrayRef<mlir::StringAttr> declared);

}  // namespace tensim::compiler
