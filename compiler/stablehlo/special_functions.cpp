#include "compiler/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
void add_special_functions(RuleTable& /*rules*/) {}
}  // namespace tensim::compiler::stablehlo
