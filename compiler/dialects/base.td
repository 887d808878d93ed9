// The TTIR and TTNN dialects, and the classes that make an op of either, or of both, from one row.

include "interfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TTIR_Dialect : Dialect {
  let name = "ttir";
  let cppNamespace = "::tensim::compiler::ttir";
  let summary = "What a model computes, in the vocabulary of Tenstorrent's compiler";
  let hasCanonicalizer = 1;  // This and add_folders are in passes/canonicalize.cpp.
  let extraClassDeclaration = [{
    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser& parser, ::mlir::Type type) const override;
    void add_folders();
  }];
}

def TTNN_Dialect : Dialect {
  let name = "ttnn";
  let cppNamespace = "::tensim::compiler::ttnn";
  let summary = "Calls of TTNN's Python API";
  let useDefaultAttributePrinterParser = 1;
}

// A value of one of the C++ enums that the kernels use, spelled by its name.
class Enumerator<string type> : AttrParameter<type, "one of " # type> {
  let parser = "::tensim::compiler::parse_enumerator<" # type # ">($_parser)";
  let printer = "$_printer << ::boost::describe::enum_to_string($_self, \"\")";
}

include "ttnn_attributes.td"

def Tensor : Type<CPred<"::tensim::compiler::is_bounded_tensor($_self)">,
                  "a static tensor within the limits on size", "::mlir::RankedTensorType">;

// The importer widens every number, so one kind of attribute serves for each of these.
def Int : SignlessIntegerAttrBase<I64, "an integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}
def Real : FloatAttrBase<F64, "a number"> {
  let returnType = "double";
  let convertFromStorage = "$_self.getValueAsDouble()";
}
def Ints : DenseArrayAttrBase<"DenseI64ArrayAttr", "int64_t", "i64"> {
  let summary = "a list of integers";
  let constBuilderCall = "$_builder.getDenseI64ArrayAttr($0)";
}
class IntOr<int value> : DefaultValuedAttr<Int, !cast<string>(value)>;
class RealOr<string value> : DefaultValuedAttr<Real, value>;
class BoolOr<string value> : DefaultValuedAttr<BoolAttr, value>;

defvar OneTensor = (outs Tensor:$result);
defvar InPlace = [InPlaceOp, MemoryEffects<[MemWrite]>];
defvar Computes = (ins OptionalAttr<TTNN_ComputeConfigAttr>:$compute_config);

// `check` is a C++ expression that verifies `op`, most often a call into verifiers.h or geometry.h.
class CheckedOp<Dialect dialect, string mnemonic, dag inputs, string check, list<Trait> traits, dag outputs,
                string members = ""> : Op<dialect, mnemonic, traits> {
  let arguments = inputs;
  let results = outputs;
  let hasVerifier = 1;
  let extraClassDefinition =
      "::llvm::LogicalResult $cppClass::verify() { [[maybe_unused]] auto op = *this; return " # check # "; }\n"
      # members;
}

// A TTIR op that a pass rewrites into others.
class TTIROp<string mnemonic, dag inputs, string check, list<Trait> traits = [Pure], dag outputs = OneTensor>
    : CheckedOp<TTIR_Dialect, mnemonic, inputs, check, traits, outputs>;

class TTIRDirectOp<string mnemonic, string ttnn_name, dag inputs, string check, list<Trait> traits = [Pure],
                 dag outputs = OneTensor>
    : CheckedOp<TTIR_Dialect, mnemonic, inputs, check, traits # [DeclareOpInterfaceMethods<HasTtnnOp>], outputs,
                "::llvm::StringRef $cppClass::ttnn_name() { return \"ttnn." # ttnn_name # "\"; }">;

class TTNNHostOp<string mnemonic, dag inputs, string check>
    : CheckedOp<TTNN_Dialect, mnemonic, inputs, check, [Pure], OneTensor>;

// `call` is a C++ expression for the OpSpec of `op`, most often a call into calls.h.
class TTNNOp<string mnemonic, dag inputs, string check, string call, list<Trait> traits = [Pure],
             dag outputs = OneTensor>
    : CheckedOp<TTNN_Dialect, mnemonic, inputs, check, traits # [DeclareOpInterfaceMethods<DeviceCall>], outputs,
                "::tensim::kernels::OpSpec $cppClass::call() { auto op = *this; return " # call # "; }">;

// One op in both dialects. `settings` are attributes that only the TTNN op has.
multiclass OpPair<string ttir, string ttnn, dag inputs, string check, string call, dag settings = (ins),
                 list<Trait> traits = [Pure], dag outputs = OneTensor> {
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, inputs, check, traits, outputs>;
  def TTNN_#NAME#Op : TTNNOp<ttnn, !con(inputs, settings), check, call, traits, outputs>;
}
