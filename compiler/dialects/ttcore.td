// What Tenstorrent's files wrap around a graph. Attributes of this dialect that are not listed here are kept as text.

include "mlir/IR/SymbolInterfaces.td"

def TTCore_Dialect : Dialect {
  let name = "ttcore";
  let cppNamespace = "::tensim::compiler::ttcore";
  let summary = "Wrappers and annotations in Tenstorrent's files";
  let extraClassDeclaration = [{
    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser& parser, ::mlir::Type type) const override;
    void printAttribute(::mlir::Attribute attribute, ::mlir::DialectAsmPrinter& printer) const override;
  }];
}

def TTCore_ArgumentTypeAttr : AttrDef<TTCore_Dialect, "ArgumentType"> {
  let summary = "Whether an argument changes from one iteration to the next";
  let mnemonic = "argument_type";
  let parameters = (ins Enumerator<"::tensim::compiler::ttcore::ArgumentType">:$value);
  let assemblyFormat = "`<` $value `>`";
}

class WrapperOp<string mnemonic>
    : Op<TTCore_Dialect, mnemonic, [IsolatedFromAbove, NoTerminator, SingleBlock, SymbolTable]> {
  let regions = (region SizedRegion<1>:$contents);
  let assemblyFormat = "attr-dict-with-keyword $contents";
}

def TTCore_DeviceModuleOp : WrapperOp<"device_module">;
def TTCore_CpuModuleOp : WrapperOp<"cpu_module">;

def TTCore_LoadCachedOp : Op<TTCore_Dialect, "load_cached"> {
  let summary = "Calls a function once, and gives the same results from then on";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "`(` $callee `,` `[` $inputs `]` `)` attr-dict `:` functional-type($inputs, $outputs)";
}
