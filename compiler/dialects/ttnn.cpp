#include <llvm/ADT/TypeSwitch.h>

#include "compiler/dialects/calls.h"
#include "compiler/dialects/verifiers.h"

#include "generated/ttnn_dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/ttnn_attributes.cpp.inc"
#define GET_OP_CLASSES
#include "generated/ttnn_ops.cpp.inc"

namespace tensim::compiler::ttnn {
namespace {

// Prints each layout once, at the top of the file.
struct LayoutAliases : mlir::OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, llvm::raw_ostream& name) const override {
    const auto layout = dyn_cast<LayoutAttr>(attribute);
    if (!layout) return AliasResult::NoAlias;
    name << kernels::to_string(layout.getDtype()) << (layout.getLayout() == kernels::Layout::Tile ? "_tiles" : "_rows");
    return AliasResult::FinalAlias;
  }
};

}  // namespace

void TTNNDialect::initialize() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): within MLIR.
  addAttributes<
#define GET_ATTRDEF_LIST
#include "generated/ttnn_attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "generated/ttnn_ops.cpp.inc"
      >();
  addInterfaces<LayoutAliases>();
}

}  // namespace tensim::compiler::ttnn
