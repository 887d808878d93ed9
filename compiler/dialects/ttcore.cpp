#include <llvm/ADT/TypeSwitch.h>

#include "compiler/dialects/dialects.h"

#include "generated/interfaces.cpp.inc"
#include "generated/ttcore_dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/ttcore_attributes.cpp.inc"
#define GET_OP_CLASSES
#include "generated/ttcore_ops.cpp.inc"

namespace tensim::compiler::ttcore {

void TTCoreDialect::initialize() {
  addAttributes<ArgumentTypeAttr>();  // NOLINT(clang-analyzer-core.StackAddressEscape): within MLIR.
  addOperations<DeviceModuleOp, CpuModuleOp, LoadCachedOp>();
  allowUnknownOperations();
  allowUnknownTypes();
}

Attribute TTCoreDialect::parseAttribute(mlir::DialectAsmParser& parser, Type type) const {
  StringRef mnemonic;
  Attribute known;
  if (generatedAttributeParser(parser, &mnemonic, type, known).has_value()) return known;
  return mlir::OpaqueAttr::get(mlir::StringAttr::get(getContext(), getNamespace()), parser.getFullSymbolSpec(),
                               mlir::NoneType::get(getContext()));
}

void TTCoreDialect::printAttribute(Attribute attribute, mlir::DialectAsmPrinter& printer) const {
  (void)generatedAttributePrinter(attribute, printer);
}

}  // namespace tensim::compiler::ttcore
