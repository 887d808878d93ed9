// The ttcore, TTIR and TTNN dialects, which TableGen makes from ops.td.
#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/DialectImplementation.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include <boost/describe/enum_from_string.hpp>
#include <boost/describe/enum_to_string.hpp>

#include "compiler/dialects/tensors.h"
#include "kernels/op_spec.h"

namespace tensim::compiler {

namespace ttcore {
// NOLINTNEXTLINE(readability-identifier-naming): spelled as in the files.
BOOST_DEFINE_FIXED_ENUM_CLASS(ArgumentType, uint8_t, input, parameter, constant)
}  // namespace ttcore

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
#include "generated/ttcore_dialect.h.inc"
#include "generated/ttir_dialect.h.inc"
#include "generated/ttnn_dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "generated/ttcore_attributes.h.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/ttnn_attributes.h.inc"

#define GET_OP_CLASSES
#include "generated/ttcore_ops.h.inc"
#define GET_OP_CLASSES
#include "generated/ttir_ops.h.inc"
#define GET_OP_CLASSES
#include "generated/ttnn_ops.h.inc"
