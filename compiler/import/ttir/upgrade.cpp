// Turns raw ops into registered ones, and lists those that cannot be.
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Verifier.h>

#include <array>

#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/draft.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {
namespace {

// These do nothing when the types stay the same, as they do on one chip.
constexpr std::array<StringRef, 4> kPassThrough = {"identity", "mesh_shard", "mesh_partition", "optimization_barrier"};

std::string types_text(mlir::TypeRange types) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::interleaveComma(types, out, [&](Type type) {
    const auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !tensor.hasStaticShape()) {
      out << type;
      return;
    }
    for (const int64_t size : tensor.getShape()) out << size << 'x';
    out << tensor.getElementType();
  });
  return text;
}

LogicalResult refuse(Operation* op) {
  StringRef name = op->getName().getStringRef();
  const bool is_ttir = name.consume_front(kRawPrefix);
  const StringRef reason = is_ttir ? "docs/compiler.md lists the ops that are" : "a file of TTIR may hold no other ops";
  return mlir::emitError(op->getLoc()) << (is_ttir ? "ttir." : "") << name << " (" << types_text(op->getOperandTypes())
                                       << ") -> (" << types_text(op->getResultTypes())
                                       << ") is not supported: " << reason;
}

std::optional<mlir::RegisteredOperationName> registered(const llvm::Twine& name, MLIRContext* context) {
  return mlir::RegisteredOperationName::lookup(("ttir." + name).str(), context);
}

// A destination need not come from ttir.empty, but it can then be told only by the number of operands.
void drop_surplus_destination(Draft& draft, mlir::RegisteredOperationName name) {
  const size_t arity = name.hasTrait<mlir::OpTrait::OneOperand>()           ? 1
                       : name.hasTrait<mlir::OpTrait::NOperands<2>::Impl>() ? 2
                       : name.hasTrait<mlir::OpTrait::NOperands<3>::Impl>() ? 3
                                                                            : 0;
  if (arity == 0 || draft.results.size() != 1) return;
  if (draft.operands.size() == arity + 1 && draft.operands.back().getType() == draft.results[0]) {
    draft.operands.pop_back();
  }
}

Operation* create(Draft draft, mlir::RegisteredOperationName name, mlir::OpBuilder& builder) {
  // The shape of the image makes no difference to such an op.
  if (name.hasInterface<ElementwiseOp>()) draft.attributes.erase("flattened_compat_info");
  if (failed(check_attributes(draft, name.getAttributeNames()))) return nullptr;
  mlir::OperationState state(draft.raw->getLoc(), name, draft.operands, draft.results, draft.attributes);
  state.addAttributes(draft.marks);
  const auto error = [&] { return mlir::emitError(state.location) << "'" << name << "' op "; };
  if (failed(name.verifyInherentAttrs(state.attributes, error))) return nullptr;
  Operation* op = builder.create(state);
  return succeeded(mlir::verify(op)) ? op : nullptr;
}

// Newer matmuls may name an activation. At level 0 that is an op of its own.
Operation* append_activation(Operation* op, Attribute given, Operation* raw, mlir::OpBuilder& builder) {
  const auto activation = dyn_cast<mlir::StringAttr>(given);
  if (activation && activation.empty()) return op;
  const auto name = activation ? registered(activation.strref(), op->getContext()) : std::nullopt;
  if (name && name->hasInterface<ElementwiseOp>()) {
    return create({raw, "", op->getResults(), llvm::to_vector(op->getResultTypes())}, *name, builder);
  }
  op->emitOpError() << "has the activation " << given << ", which is not supported";
  return nullptr;
}

// Null after a fault.
Operation* create_with_activation(Draft& draft, mlir::RegisteredOperationName name) {
  const Attribute activation = draft.is({"matmul", "linear"}) ? draft.take("activation") : nullptr;
  mlir::OpBuilder builder(draft.raw);
  Operation* op = create(draft, name, builder);
  return op != nullptr && activation ? append_activation(op, activation, draft.raw, builder) : op;
}

LogicalResult upgrade(Operation* raw, StringRef raw_name) {
  Draft draft{raw, raw_name.str(), raw->getOperands(), llvm::to_vector(raw->getResultTypes()), raw->getAttrs()};
  if (const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(raw->getPropertiesAsAttribute())) {
    for (const mlir::NamedAttribute entry : properties) draft.attributes.set(entry.getName(), entry.getValue());
  }
  if (failed(respell(draft))) return failure();

  ValueRange replacements = draft.operands;
  const bool passes = llvm::is_contained(kPassThrough, draft.name) && replacements.getTypes() == raw->getResultTypes();
  const auto name = registered(draft.name, raw->getContext());
  if (!passes && !name) return refuse(raw);
  // check_types has said why.
  if (!llvm::all_of(raw->getOperandTypes(), is_supported_type) || !llvm::all_of(draft.results, is_supported_type)) {
    return failure();
  }
  if (raw->getNumRegions() > 0 && !draft.is({"scatter", "scatter_slices"})) return draft.fault() << "takes no region";
  if (passes) {
    if (failed(check_attributes(draft, name ? name->getAttributeNames() : ArrayRef<mlir::StringAttr>())))
      return failure();
  } else {
    drop_surplus_destination(draft, *name);
    Operation* op = create_with_activation(draft, *name);
    if (op == nullptr) return failure();
    replacements = op->getResults();
  }
  for (auto [result, replacement] : llvm::zip(raw->getResults(), replacements)) result.replaceAllUsesWith(replacement);
  raw->erase();
  return success();
}

}  // namespace

LogicalResult upgrade_ops(FuncOp function, ImportMode mode) {
  bool valid = true;
  for (Operation& op : llvm::make_early_inc_range(function.front().without_terminator())) {
    const StringRef name = op.getName().getStringRef();
    if (name == "tensor.empty" || name == "ttcore.optimization_barrier" || name.starts_with(kRawPrefix)) {
      valid &= succeeded(upgrade(&op, op.getName().stripDialect()));
    } else if (!isa<ttir::EmptyOp>(op) && (mode == ImportMode::Model || !name.starts_with("ttnn."))) {
      valid &= succeeded(refuse(&op));
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
