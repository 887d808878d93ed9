#include "compiler/import/stablehlo/source_op.h"

namespace tensim::compiler::stablehlo {

Attribute attribute(Operation* op, StringRef name) {
  const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  const Attribute own = properties ? properties.get(name) : nullptr;
  return own ? own : op->getAttr(name);
}

Attribute frontend_attribute(Operation* op, StringRef name) {
  const auto all = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(attribute(op, kFrontendAttributes));
  return all ? all.get(name) : nullptr;
}

StringRef text(Operation* op, StringRef name) {
  const auto found = llvm::dyn_cast_if_present<mlir::StringAttr>(attribute(op, name));
  return found ? found.strref() : "";
}

int64_t integer(Operation* op, StringRef name, int64_t otherwise) {
  const auto found = llvm::dyn_cast_if_present<mlir::IntegerAttr>(attribute(op, name));
  return found ? found.getValue().getSExtValue() : otherwise;
}

Dims integers(Attribute given, size_t count, int64_t otherwise) {
  Dims all;
  if (const auto array = llvm::dyn_cast_if_present<mlir::DenseI64ArrayAttr>(given))
    llvm::append_range(all, array.asArrayRef());
  if (const auto flags = llvm::dyn_cast_if_present<mlir::DenseBoolArrayAttr>(given))
    llvm::append_range(all, flags.asArrayRef());
  if (const auto dense = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(given)) {
    for (const llvm::APInt& value : dense) all.push_back(value.getSExtValue());
  }
  if (const auto list = llvm::dyn_cast_if_present<mlir::ArrayAttr>(given)) {
    for (const Attribute element : list) {
      const auto number = dyn_cast<mlir::IntegerAttr>(element);
      if (!number || !number.getValue().isSignedIntN(64)) throw Refusal("a list in it holds more than integers");
      all.push_back(number.getValue().getSExtValue());
    }
  }
  return all.empty() ? Dims(count, otherwise) : all;
}

Dims integers(Operation* op, StringRef name, size_t count, int64_t otherwise) {
  Dims all = integers(attribute(op, name), count, otherwise);
  if (llvm::any_of(all, [](int64_t value) { return !llvm::isInt<32>(value); }))
    throw Refusal("its " + name.str() + " do not fit 32 bits");
  return all;
}

Dims field(Operation* op, StringRef name, StringRef field) {
  const std::optional<Term> parsed = parse_named(attribute(op, name));
  const ArrayRef<Term> value = parsed ? parsed->field(field) : ArrayRef<Term>();
  return value.empty() ? Dims() : value[0].integers().value_or(Dims());
}

StringRef direction(Operation* compare) {
  const std::optional<Term> parsed = parse_named(attribute(compare, "comparison_direction"));
  return parsed ? parsed->enumerator() : "";
}

StringRef combiner(mlir::Region& region) {
  mlir::Block& body = region.front();
  if (body.getNumArguments() != 2 || body.getOperations().size() != 2) return "";
  Operation& op = body.front();
  const bool combines = op.getNumOperands() == 2 && llvm::is_contained(op.getOperands(), body.getArgument(0)) &&
                        llvm::is_contained(op.getOperands(), body.getArgument(1)) &&
                        body.back().getOperand(0).getDefiningOp() == &op;
  return combines ? op.getName().stripDialect() : "";
}

}  // namespace tensim::compiler::stablehlo
