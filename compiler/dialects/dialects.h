// The ttcore, TTIR and plan dialects, which TableGen makes from ops.td.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>

#include "compiler/dialects/tensors.h"
#include "kernels/conv/window.h"
#include "kernels/core/activation.h"
#include "kernels/core/op.h"
#include "kernels/matmul/config.h"
#include "sim/board/board.h"

namespace tensim::compiler {

namespace ttcore {
// NOLINTNEXTLINE(readability-identifier-naming): spelled as in the files.
BOOST_DEFINE_FIXED_ENUM_CLASS(ArgumentType, uint8_t, input, parameter, constant)
}  // namespace ttcore

class GraphBuilder;
namespace spmd {
class Rule;
}

using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

// The passes that ask each op for its own decomposition.
enum class DecomposedIn : uint8_t { Norms, Attention };

// The values that take the place of an op's results. None, and nothing was made, if the op stays.
struct Replacement {
  Replacement() = default;
  Replacement(std::nullptr_t) {}
  Replacement(Value value) : values(value ? 1 : 0, value) {}
  Replacement(SmallVector<Value> values) : values(std::move(values)) {}
  Replacement(std::initializer_list<Value> values) : values(values) {}

  explicit operator bool() const { return !values.empty(); }

  SmallVector<Value> values;
};

inline constexpr kernels::Traits kNoTraits;
// Those of its struct in kernels/, for an op of either dialect that has one.
const kernels::Traits& traits_of(Operation* op);
// A plan op as TTNN and the reports name it: "ttnn.matmul".
std::string ttnn_name(Operation* op);

template <typename Enum>
FailureOr<Enum> parse_enumerator(mlir::AsmParser& parser) {
  std::string keyword;
  Enum value{};
  if (parser.parseKeywordOrString(&keyword) || !boost::describe::enum_from_string(keyword.c_str(), value)) {
    return failure();
  }
  return value;
}

}  // namespace tensim::compiler

#include "generated/interfaces.h.inc"
#include "generated/plan_dialect.h.inc"
#include "generated/ttcore_dialect.h.inc"
#include "generated/ttir_dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "generated/ttcore_attributes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/plan_attributes.h.inc"

#define GET_OP_CLASSES
#include "generated/ttcore_ops.h.inc"
#define GET_OP_CLASSES
#include "generated/ttir_ops.h.inc"
#define GET_OP_CLASSES
#include "generated/plan_ops.h.inc"
