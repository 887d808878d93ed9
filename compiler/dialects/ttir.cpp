#include "compiler/dialects/op_support.h"
#include "compiler/experts/ops.h"
#include "compiler/spmd/ttir_rules.h"

#include "generated/ttir_dialect.cpp.inc"
#define GET_OP_CLASSES
#include "generated/central_ops.cpp.inc"

namespace tensim::compiler::ttir {

void TTIRDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "generated/ttir_ops.cpp.inc"
      >();
  add_folders();
}

// The importer turns the few that matter into plain attributes.
Attribute TTIRDialect::parseAttribute(mlir::DialectAsmParser& parser, Type /*type*/) const {
  return mlir::OpaqueAttr::get(mlir::StringAttr::get(getContext(), getNamespace()), parser.getFullSymbolSpec(),
                               mlir::NoneType::get(getContext()));
}

}  // namespace tensim::compiler::ttir
