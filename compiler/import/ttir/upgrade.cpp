// Turns raw ops into registered ones, and lists those that cannot be.
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Verifier.h>

#include <array>

#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/raw_op.h"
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
void drop_surplus_destination(RawOp& raw, mlir::RegisteredOperationName name) {
  const size_t arity = name.hasTrait<mlir::OpTrait::OneOperand>()           ? 1
                       : name.hasTrait<mlir::OpTrait::NOperands<2>::Impl>() ? 2
                       : name.hasTrait<mlir::OpTrait::NOperands<3>::Impl>() ? 3
                                                                            : 0;
  if (arity == 0 || raw.results.size() != 1) return;
  if (raw.operands.size() == arity + 1 && raw.operands.back().getType() == raw.results[0]) {
    raw.operands.pop_back();
  }
}

Operation* create(RawOp raw, mlir::RegisteredOperationName name, mlir::OpBuilder& builder) {
  // The shape of the image makes no difference to such an op.
  if (name.hasInterface<ElementwiseOp>()) raw.attributes.erase("flattened_compat_info");
  if (failed(check_attributes(raw, name.getAttributeNames()))) return nullptr;
  mlir::OperationState state(raw.parsed->getLoc(), name, raw.operands, raw.results, raw.attributes);
  state.addAttributes(raw.marks);
  const auto error = [&] { return mlir::emitError(state.location) << "'" << name << "' op "; };
  if (failed(name.verifyInherentAttrs(state.attributes, error))) return nullptr;
  Operation* op = builder.create(state);
  return succeeded(mlir::verify(op)) ? op : nullptr;
}

// Newer matmuls may name an activation. At level 0 that is an op of its own.
Operation* append_activation(Operation* op, Attribute given, Operation* parsed, mlir::OpBuilder& builder) {
  const auto activation = dyn_cast<mlir::StringAttr>(given);
  if (activation && activation.empty()) return op;
  const auto name = activation ? registered(activation.strref(), op->getContext()) : std::nullopt;
  if (name && name->hasInterface<ElementwiseOp>()) {
    return create({parsed, "", op->getResults(), llvm::to_vector(op->getResultTypes())}, *name, builder);
  }
  op->emitOpError() << "has the activation " << given << ", which is not supported";
  return nullptr;
}

// Null after a fault.
Operation* create_with_activation(RawOp& raw, mlir::RegisteredOperationName name) {
  const Attribute activation = raw.is({"matmul", "linear"}) ? raw.take("activation") : nullptr;
  mlir::OpBuilder builder(raw.parsed);
  Operation* op = create(raw, name, builder);
  return op != nullptr && activation ? append_activation(op, activation, raw.parsed, builder) : op;
}

LogicalResult upgrade(Operation* parsed, StringRef raw_name) {
  RawOp raw{parsed, raw_name.str(), parsed->getOperands(), llvm::to_vector(parsed->getResultTypes()),
            parsed->getAttrs()};
  if (const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(parsed->getPropertiesAsAttribute())) {
    for (const mlir::NamedAttribute entry : properties) raw.attributes.set(entry.getName(), entry.getValue());
  }
  if (failed(respell(raw))) return failure();

  ValueRange replacements = raw.operands;
  const bool passes = llvm::is_contained(kPassThrough, raw.name) && replacements.getTypes() == parsed->getResultTypes();
  const auto name = registered(raw.name, parsed->getContext());
  if (!passes && !name) return refuse(parsed);
  // check_types has said why.
  if (!llvm::all_of(parsed->getOperandTypes(), is_supported_type) || !llvm::all_of(raw.results, is_supported_type)) {
    return failure();
  }
  if (parsed->getNumRegions() > 0 && !raw.is({"scatter", "scatter_slices"})) return raw.fault() << "takes no region";
  if (passes) {
    if (failed(check_attributes(raw, name ? name->getAttributeNames() : ArrayRef<mlir::StringAttr>())))
      return failure();
  } else {
    drop_surplus_destination(raw, *name);
    Operation* op = create_with_activation(raw, *name);
    if (op == nullptr) return failure();
    replacements = op->getResults();
  }
  for (auto [result, replacement] : llvm::zip(parsed->getResults(), replacements))
    result.replaceAllUsesWith(replacement);
  parsed->erase();
  return success();
}

}  // namespace

LogicalResult upgrade_ops(FuncOp function, ImportMode mode) {
  bool valid = true;
  for (Operation& op : llvm::make_early_inc_range(function.front().without_terminator())) {
    const StringRef name = op.getName().getStringRef();
    if (name == "tensor.empty" || name == "ttcore.optimization_barrier" || name.starts_with(kRawPrefix)) {
      valid &= succeeded(upgrade(&op, op.getName().stripDialect()));
    } else if (!isa<ttir::EmptyOp>(op) && (mode == ImportMode::Model || !name.starts_with("plan."))) {
      valid &= succeeded(refuse(&op));
    }
  }
  return success(valid);
}

}  // namespace tensim::compiler
