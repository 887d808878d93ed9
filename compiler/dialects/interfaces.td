// What passes ask of an op without naming it.

include "mlir/IR/OpBase.td"

class CompilerInterface<string name, string text> : OpInterface<name> {
  let cppNamespace = "::tensim::compiler";
  let description = text;
}

def ElementwiseOp : CompilerInterface<"ElementwiseOp", "Works on each element alone, and broadcasts its operands.">;
def InPlaceOp : CompilerInterface<"InPlaceOp", "Overwrites its first operand. Its result is the same memory.">;

def HasTtnnOp : CompilerInterface<"HasTtnnOp", "A TTIR op that becomes a TTNN op with the same operands and attributes."> {
  let methods = [InterfaceMethod<"The TTNN op's name.", "::llvm::StringRef", "ttnn_name">];
}

def DeviceCall : CompilerInterface<"DeviceCall", "A TTNN op that runs on the device. The others run on the host."> {
  let methods = [InterfaceMethod<"The call, as the kernels take it.", "::tensim::kernels::OpSpec", "call">];
}
