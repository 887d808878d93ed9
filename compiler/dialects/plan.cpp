#include <llvm/ADT/TypeSwitch.h>

#include "compiler/dialects/dialects.h"

#include "generated/plan_dialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "generated/plan_attributes.cpp.inc"

namespace tensim::compiler::plan {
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

void PlanDialect::initialize() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): within MLIR.
  addAttributes<
#define GET_ATTRDEF_LIST
#include "generated/plan_attributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "generated/plan_ops.cpp.inc"
      >();
  addInterfaces<LayoutAliases>();
}

}  // namespace tensim::compiler::plan
