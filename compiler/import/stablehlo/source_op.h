// Reading StableHLO's ops, which no dialect here declares. jaxlib has verified them.
#pragma once

#include "compiler/dialects/attribute_text.h"

namespace tensim::compiler::stablehlo {

// Why an op cannot be converted.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline StringRef name_of(Operation* op) { return op->getName().getStringRef(); }
// Null stands for an argument.
inline bool is(Operation* op, StringRef short_name) {
  return op != nullptr && op->getName().stripDialect() == short_name;
}

// Among its properties, or else its attributes.
Attribute attribute(Operation* op, StringRef name);
// XLA carries what it does not know in this dictionary of strings.
inline constexpr StringRef kFrontendAttributes = "mhlo.frontend_attributes";
Attribute frontend_attribute(Operation* op, StringRef name);
StringRef text(Operation* op, StringRef name);
int64_t integer(Operation* op, StringRef name, int64_t otherwise = 0);
// An array or a dense tensor. If absent, `count` times `otherwise`.
Dims integers(Attribute given, size_t count = 0, int64_t otherwise = 0);
// Throws a Refusal for one beyond 32 bits, since they are multiplied with sizes.
Dims integers(Operation* op, StringRef name, size_t count = 0, int64_t otherwise = 0);
// What follows `field =` in an attribute such as #stablehlo.dot<lhs_batching_dimensions = [0], ...>.
Dims field(Operation* op, StringRef name, StringRef field);
StringRef direction(Operation* compare);  // "LT"

// The one op of a region that combines its two arguments: "add", "maximum". Empty if it does anything else.
StringRef combiner(mlir::Region& region);

}  // namespace tensim::compiler::stablehlo
