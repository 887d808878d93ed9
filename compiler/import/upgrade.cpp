// Turns raw ops into registered ones, and lists those that cannot be.
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Verifier.h>

#include <array>

#include "compiler/dialects/dialects.h"
#include "compiler/import/stages.h"

namespace tensim::compiler {
namespace {

// These do nothing when the type stays the same, as it does on one chip.
constexpr std::array<StringRef, 3> kPassThrough = {"identity", "mesh_shard", "mesh_partition"};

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

// Attributes that the op does not declare are dropped, so that they do not keep equal ops apart.
Operation* create(const Draft& draft, mlir::RegisteredOperationName name, mlir::OpBuilder& builder) {
  mlir::OperationState state(draft.raw->getLoc(), name, draft.operands, draft.results);
  for (const mlir::NamedAttribute attribute : draft.attributes) {
    if (llvm::is_contained(name.getAttributeNames(), attribute.getName())) state.attributes.push_back(attribute);
  }
  const auto error = [&] { return mlir::emitError(state.location) << "'" << name << "' op "; };
  if (failed(name.verifyInherentAttrs(state.attributes, error))) return nullptr;
  Operation* op = builder.create(state);
  return succeeded(mlir::verify(op)) ? op : nullptr;
}

// Newer matmuls may name an activation. At level 0 that is an op of its own.
Operation* append_activation(Operation* op, const Draft& draft, mlir::OpBuilder& builder) {
  const auto activation = llvm::dyn_cast_if_present<mlir::StringAttr>(draft.attributes.get("activation"));
  if (!activation || activation.empty()) return op;
  const auto name = registered(activation.strref(), op->getContext());
  if (name && name->hasInterface<ElementwiseOp>()) {
    return create({draft.raw, "", op->getResults(), draft.results}, *name, builder);
  }
  op->emitOpError() << "has the activation " << activation << ", which is not supported";
  return nullptr;
}

LogicalResult upgrade(Operation* raw, StringRef raw_name) {
  Draft draft{raw, raw_name.str(), raw->getOperands(), llvm::to_vector(raw->getResultTypes()), raw->getAttrs()};
  if (const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(raw->getPropertiesAsAttribute())) {
    for (const mlir::NamedAttribute entry : properties) draft.attributes.set(entry.getName(), entry.getValue());
  }
  if (failed(respell(draft))) return failure();

  ValueRange replacements = draft.operands;
  if (!llvm::is_contained(kPassThrough, draft.name) || replacements.getTypes() != raw->getResultTypes()) {
    const auto name = registered(draft.name, raw->getContext());
    if (!name) return refuse(raw);
    // check_types has said why.
    if (!llvm::all_of(raw->getOperandTypes(), is_supported_type) || !llvm::all_of(draft.results, is_supported_type)) {
      return failure();
    }
    drop_surplus_destination(draft, *name);
    mlir::OpBuilder builder(raw);
    Operation* op = create(draft, *name, builder);
    if (op != nullptr) op = append_activation(op, draft, builder);
    if (op == nullptr) return failure();
    replacements = op->getResults();
  }
  for (auto [result, replacement] : llvm::zip(raw->getResults(), replacements)) result.replaceAllUsesWith(replacement);
  raw->erase();
  return success();
}

// One that is not just a destination still needs its memory, so it counts as zeros.
void remove_empty(ttir::EmptyOp op) {
  mlir::OpBuilder builder(op);
  if (!op->use_empty())
    op.replaceAllUsesWith(ttir::FullOp::create(builder, op.getLoc(), op.getType(), 0.0).getResult());
  op.erase();
}

}  // namespace

LogicalResult upgrade_ops(FuncOp function, ImportMode mode) {
  bool valid = true;
  for (Operation& op : llvm::make_early_inc_range(function.front().without_terminator())) {
    StringRef name = op.getName().getStringRef();
    if (name == "tensor.empty" || name.consume_front(kRawPrefix)) {
      valid &= succeeded(upgrade(&op, name == "tensor.empty" ? "empty" : name));
    } else if (!isa<ttir::EmptyOp>(op) && (mode == ImportMode::Model || !name.starts_with("ttnn."))) {
      valid &= succeeded(refuse(&op));
    }
  }
  if (!valid) return failure();
  for (const ttir::EmptyOp op : llvm::make_early_inc_range(function.getOps<ttir::EmptyOp>())) remove_empty(op);
  return success();
}

}  // namespace tensim::compiler
