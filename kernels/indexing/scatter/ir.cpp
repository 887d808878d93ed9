// The names by which a scatter combines in the IR.

#include <llvm/ADT/StringSwitch.h>

#include "compiler/dialects/op_support.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::compiler {
namespace {

std::optional<kernels::ReduceFunction> scatter_function(std::optional<StringRef> name) {
  return llvm::StringSwitch<std::optional<kernels::ReduceFunction>>(name.value_or(""))
      .Case("sum", kernels::ReduceFunction::Sum)
      .Case("prod", kernels::ReduceFunction::Product)
      .Case("max", kernels::ReduceFunction::Max)
      .Case("min", kernels::ReduceFunction::Min)
      .Default(std::nullopt);
}

}  // namespace

}  // namespace tensim::compiler
