// Stores the KV caches, which are the arguments that are written in place, in the format that the user asks for.
#include "compiler/dialects/calls.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/attention/sdpa_decode/op.h"

namespace tensim::compiler {
namespace {

bool is_cache_write(mlir::OpOperand& use) { return isa<InPlaceOp>(use.getOwner()) && use.getOperandNumber() == 0; }

bool reads_any_cache(mlir::OpOperand& use) {
  auto call = dyn_cast<DeviceCall>(use.getOwner());
  const bool is_key_or_value = use.getOperandNumber() == 1 || use.getOperandNumber() == 2;
  return call ? is_key_or_value && call.call().is<kernels::Sdpa, kernels::SdpaDecode>()
              : isa<mlir::func::ReturnOp>(use.getOwner());
}

void cast_operand(mlir::OpOperand& use, Type type) {
  mlir::OpBuilder builder(use.getOwner());
  if (type != use.get().getType())
    use.set(plan::TypecastOp::create(builder, use.getOwner()->getLoc(), type, use.get()));
}

void convert_cache(Value cache, kernels::DataType dtype) {
  SmallVector<Value> versions = {cache};
  while (!versions.empty()) {
    Value version = versions.pop_back_val();
    const Type before = version.getType();
    const auto uses = llvm::to_vector(llvm::make_pointer_range(version.getUses()));
    version.setType(with_dtype(version, dtype));
    for (mlir::OpOperand* use : uses) {
      Operation* op = use->getOwner();
      if (is_cache_write(*use)) {
        versions.push_back(op->getResult(0));
        // An update packs its row into the cache's format, but a fill only copies tiles.
        if (isa<plan::FillCacheOp, plan::PagedFillCacheOp>(op))
          cast_operand(op->getOpOperand(1), with_dtype(op->getOperand(1), dtype));
      } else if (!reads_any_cache(*use)) {
        cast_operand(*use, before);
      }
    }
  }
}

}  // namespace

LogicalResult convert_caches(FuncOp function, const Target& target) {
  if (!target.options.kv_dtype) return success();
  for (const BlockArgument argument : function.getArguments()) {
    if (llvm::any_of(argument.getUses(), is_cache_write)) convert_cache(argument, *target.options.kv_dtype);
  }
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
