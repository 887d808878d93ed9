// What the rules for Tenstorrent's composites and custom calls share. jaxlib has verified nothing of these.
#pragma once

#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {

// A composite's attributes, or the strings that a custom call has in their place. Each throws a Refusal.
class Settings {
 public:
  // Refuses a setting that is not among `known`.
  Settings(Operation* op, std::initializer_list<StringRef> known);

  [[nodiscard]] Attribute get(StringRef name) const { return all_.get(name); }
  [[nodiscard]] std::optional<double> real(StringRef name) const;
  [[nodiscard]] std::optional<int64_t> integer(StringRef name) const;
  [[nodiscard]] int64_t needed_integer(StringRef name) const;
  [[nodiscard]] bool flag(StringRef name, bool otherwise) const;

 private:
  mlir::NamedAttrList all_;
};

// Refuses other numbers of operands and results. Operands past those given become null, up to `most`.
void expect_operands(Lowering& op, size_t least, size_t most, unsigned results = 1);

// Refuses an op that is not valid, with its verifier's reason.
void expect_valid(Operation* made);

template <typename Op>
Op checked(Op made) {
  expect_valid(made);
  return made;
}

// In custom_calls.cpp.
void add_custom_calls(RuleTable& rules);

}  // namespace tensim::compiler::stablehlo
