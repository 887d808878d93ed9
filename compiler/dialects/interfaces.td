// What passes ask of an op without naming it.

include "mlir/IR/OpBase.td"

class CompilerInterface<string name, string text> : OpInterface<name> {
  let cppNamespace = "::tensim::compiler";
  let description = text;
}

def ElementwiseOp : CompilerInterface<"ElementwiseOp", "Works on each element alone, and broadcasts its operands.">;
def InPlaceOp : CompilerInterface<"InPlaceOp", "Overwrites its first operand. Its result is the same memory.">;

// base.td says what each method is for, at the field that defines it.
def TtirOp : CompilerInterface<"TtirOp", "Any op of TTIR."> {
  let methods = [
    InterfaceMethod<"", "const ::tensim::kernels::Traits&", "traits">,
    StaticInterfaceMethod<"Its plan op's name within the dialect. Empty if it has none.", "::llvm::StringRef", "ttnn_name">,
    InterfaceMethod<"", "void", "split", (ins "::tensim::compiler::spmd::Rule&":$rule)>,
    InterfaceMethod<"", "::tensim::compiler::Replacement", "decompose",
                    (ins "::tensim::compiler::DecomposedIn":$pass, "::tensim::compiler::GraphBuilder&":$graph)>,
    InterfaceMethod<"", "::tensim::compiler::Replacement", "legalize",
                    (ins "::tensim::compiler::GraphBuilder&":$graph, "const ::tensim::sim::Board&":$board)>];
}

def DeviceCall : CompilerInterface<"DeviceCall", "A plan op that runs on the device. The others run on the host."> {
  let methods = [
    InterfaceMethod<"", "const ::tensim::kernels::Traits&", "traits">,
    InterfaceMethod<"", "::tensim::kernels::Call", "call">,
    InterfaceMethod<"", "void", "configure", (ins "const ::tensim::kernels::Call&":$call)>,
    InterfaceMethod<"", "bool", "takes_rows", (ins "unsigned":$place)>,
    InterfaceMethod<"", "bool", "gives_rows">];
}
