// What an op's location says. The importer fuses the op's place in the file, first, with the location written there.
#pragma once

#include <optional>
#include <string>

#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

// "models/mlp.mlir:12", or the file alone for what concerns all of it.
std::string position(Location location);
unsigned line_number(Location location);

// "llama.py:88" if the graph says which line of the model made the op, and otherwise "mlp.mlir:12".
std::string origin(Location location);

// The op's own name, such as "dot.89". May be empty.
std::string label(Location location);

// "encoder.layer.0.attention", from names nested as loc("add_3"("Class::attention"("Class::0"(...)))).
std::optional<std::string> module_path(Location location);

// "encoder.layers[6].mlp", from a label as TT-XLA writes it: "Class[encoder]|Class[encoder.layers[6].mlp]|file:1|...".
// Empty for any other.
std::string module_in_label(Location location);

// For an op that stands for `anchor` and the others. It reads as the anchor's location.
Location fused_location(Operation* anchor, ArrayRef<Operation*> others);
// A key for each op of the model that is behind a location: its module, if known, and its origin.
std::vector<std::string> origins(Location location);
// The same, from the label that each op had in the TTIR file, or else its line there.
std::vector<std::string> labels(Location location);

// Text from a file, cut to `longest` and without control characters, so that it is safe on a terminal.
std::string printable(StringRef text, size_t longest = 200);

}  // namespace tensim::compiler
