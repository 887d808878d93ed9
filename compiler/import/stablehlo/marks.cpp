#include "compiler/import/stablehlo/marks.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/import/stablehlo/parameters.h"
#include "compiler/import/stablehlo/places.h"
#include "compiler/import/stablehlo/source_op.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler::stablehlo {
namespace {

using mlir::func::CallOp;

constexpr StringRef kRole = "ttcore.argument_type";
constexpr StringRef kFormat = "ttcore.weight_dtype";

bool is_mark(Operation* op) {
  const StringRef target = is(op, "custom_call") ? text(op, "call_target_name") : "";
  return (target == "tt.mark_argument" || target == "tt.weight_dtype_override") && op->getNumOperands() == 1 &&
         op->getOperandTypes() == op->getResultTypes();
}

class MarkReader {
 public:
  explicit MarkReader(FuncOp entry) : entry_(entry) {
    mlir::SymbolTableCollection symbols;
    entry->getParentOp()->walk(
        [&](CallOp call) { calls_[symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr())].push_back(call); });
  }

  // JAX's mark is a call of a function that returns its argument, and torch_xla's a custom call.
  void read(Operation* op) {
    const bool is_call = isa<CallOp>(op) && op->getNumOperands() == 1;
    if (!is_call && !is_mark(op)) return;
    for (const StringRef name : {kRole, StringRef("ttir.name"), kFormat}) {
      const Attribute value = is_call ? op->getAttr(name) : frontend_attribute(op, name);
      if (!value) continue;
      const SmallVector<unsigned> arguments = arguments_behind(op->getOperand(0), name == kFormat);
      for (const unsigned index : arguments) entry_.setArgAttr(index, name, value);
      if (arguments.empty() && name == kFormat) {
        mlir::emitError(location_of(op, place_of(op, {})))
            << "tt.weight_dtype_override is given a weight that comes from no argument; make it one";
      }
    }
  }

 private:
  // torch_xla reshapes what it marks to three dimensions. A format also reaches those that a weight is computed from.
  SmallVector<unsigned> arguments_behind(Value marked, bool through_all) {
    SmallVector<unsigned> found;
    llvm::SetVector<Value> reached;
    reached.insert(marked);
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows on the way.
    for (size_t next = 0; next < reached.size(); ++next) {
      if (Operation* maker = reached[next].getDefiningOp()) {
        if (through_all || maker->getNumOperands() == 1) reached.insert_range(maker->getOperands());
        continue;
      }
      const auto argument = cast<BlockArgument>(reached[next]);
      Operation* owner = argument.getOwner()->getParentOp();
      const unsigned index = argument.getArgNumber();
      if (owner == entry_) found.push_back(index);
      if (is(owner, "manual_computation") || (is(owner, "while") && is_invariant(owner, index)))
        reached.insert(owner->getOperand(index));
      for (Operation* call : calls_.lookup(owner)) reached.insert(call->getOperand(index));
    }
    return found;
  }

  FuncOp entry_;
  llvm::DenseMap<Operation*, SmallVector<Operation*>> calls_;
};

Attribute sharding_among(Attribute notes) {
  const auto all = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(notes);
  return all ? all.get("xla.sdy.sharding") : nullptr;
}

}  // namespace

void read_marks(FuncOp entry) {
  MarkReader reader(entry);
  entry->getParentOp()->walk([&](Operation* op) {
    reader.read(op);
    if (!is_mark(op)) return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
  (void)upgrade_argument_types(entry);
  for (unsigned index = 0; index < entry.getNumArguments(); ++index) {
    if (const Attribute sharding = sharding_among(entry.getArgAttr(index, kFrontendAttributes)))
      entry.setArgAttr(index, "sdy.sharding", sharding);
  }
  for (unsigned index = 0; index < entry.getNumResults(); ++index) {
    if (const Attribute sharding = sharding_among(entry.getResultAttr(index, kFrontendAttributes)))
      entry.setResultAttr(index, "sdy.sharding", sharding);
  }
}

}  // namespace tensim::compiler::stablehlo
