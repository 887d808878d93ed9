// The TTIR and plan dialects, and the classes that make an op of either, or of both, from one row.

#ifndef TENSIM_BASE
#define TENSIM_BASE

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

def Plan_Dialect : Dialect {
  let name = "plan";
  let cppNamespace = "::tensim::compiler::plan";
  let summary = "The calls of TTNN's Python API that tensim has chosen for a model";
  let useDefaultAttributePrinterParser = 1;
}

// A value of one of the C++ enums that the kernels use, spelled by its name.
class Enumerator<string type> : AttrParameter<type, "one of " # type> {
  let parser = "::tensim::compiler::parse_enumerator<" # type # ">($_parser)";
  let printer = "$_printer << ::boost::describe::enum_to_string($_self, \"\")";
}

include "plan_attributes.td"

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
defvar Pointwise = [Pure, ElementwiseOp];
defvar Segmented = [Pure, AttrSizedOperandSegments];

// Operands and attributes that several families have.
defvar Computes = (ins OptionalAttr<Plan_ComputeConfigAttr>:$compute_config);
defvar Attended = (ins Tensor:$query, Tensor:$key, Tensor:$value, Optional<Tensor>:$mask, Optional<Tensor>:$positions,
                       Optional<Tensor>:$page_table, Optional<Tensor>:$sink, BoolOr<"true">:$is_causal,
                       OptionalAttr<Real>:$scale, OptionalAttr<Int>:$sliding_window_size);
// Without `dim_arg`, a reduction takes every dimension.
defvar Reduced = (ins Tensor:$input, OptionalAttr<Ints>:$dim_arg, BoolOr<"false">:$keep_dim);
defvar Convolved = (ins Tensor:$input, Tensor:$weight, Optional<Tensor>:$bias);

class Method<string head, string body> {
  string text = head # " { [[maybe_unused]] auto op = *this; " # body # "; }\n";
}

// An op's row sets these fields with `let`. Each is C++, in which `op` is the op. It may call op_support.h, and
// whatever the ir.cpp beside the row defines.
class Row<Dialect dialect, string mnemonic, dag inputs, list<Trait> traits, dag outputs>
    : Op<dialect, mnemonic, traits> {
  string kind = "";   // The op's struct in kernels/, which gives it its traits.
  string shape = "";  // Of the result. It is the op's type inference, and unless there is a `check` its verifier.
  string check = !if(!empty(shape), "", "expect_result(op, infer_shape())");  // It may throw an Error.

  // These are asked of the TTIR op.
  string split = "";          // Tells `rule` how the work splits between chips. Without it, nothing does.
  string decomposed_in = "";  // A DecomposedIn,
  string decompose = "";      // and the Replacement that `graph` builds in that pass.
  string legalize = "";       // A Replacement with the types and shapes that TTNN takes, from `graph` and `board`.

  // These are asked of the plan op.
  string call = "call_of(op, kernels::" # kind # "{})";
  string configure = "";       // Gives the op the program config of `call`.
  string takes_rows = "false";  // Whether the operand at `place` must be row-major.
  string gives_rows = "false";  // Such an op also takes all of its operands in rows.

  string own_methods = "";
  string traits_method = Method<"const kernels::Traits& $cppClass::traits()",
                                "return " # !if(!empty(kind), "kNoTraits", "kernels::" # kind # "::kTraits")>.text;

  let arguments = inputs;
  let results = outputs;
  let hasVerifier = 1;
  let extraClassDeclaration = !if(!empty(shape), "", "kernels::Shape infer_shape();");
  let extraClassDefinition = own_methods
      # Method<"::llvm::LogicalResult $cppClass::verify()", "return checked(op, [&] { return " # check # "; })">.text
      # !if(!empty(shape), "", Method<"kernels::Shape $cppClass::infer_shape()", "return " # shape>.text);
}

// A TTIR op that becomes the plan op of that name, with the same operands and attributes.
class TTIRDirectOp<string mnemonic, string ttnn_name, dag inputs, list<Trait> traits = [Pure], dag outputs = OneTensor>
    : Row<TTIR_Dialect, mnemonic, inputs, traits # [DeclareOpInterfaceMethods<TtirOp>], outputs> {
  let own_methods = traits_method
      # "::llvm::StringRef $cppClass::ttnn_name() { return \"" # ttnn_name # "\"; }\n"
      # Method<"void $cppClass::split([[maybe_unused]] spmd::Rule& rule)", split>.text
      # Method<"Replacement $cppClass::decompose([[maybe_unused]] DecomposedIn pass, [[maybe_unused]] GraphBuilder& graph)",
               !if(!empty(decompose), "return {}",
                   "if (pass != DecomposedIn::" # decomposed_in # ") return {}; return " # decompose)>.text
      # Method<"Replacement $cppClass::legalize([[maybe_unused]] GraphBuilder& graph, [[maybe_unused]] const sim::Board& board)",
               "return " # !if(!empty(legalize), "{}", legalize)>.text;
}

// A TTIR op that a pass rewrites into others.
class TTIROp<string mnemonic, dag inputs, list<Trait> traits = [Pure], dag outputs = OneTensor>
    : TTIRDirectOp<mnemonic, "", inputs, traits, outputs>;

class PlanHostOp<string ttnn_name, dag inputs> : Row<Plan_Dialect, ttnn_name, inputs, [Pure], OneTensor>;

class PlanOp<string ttnn_name, dag inputs, list<Trait> traits = [Pure], dag outputs = OneTensor>
    : Row<Plan_Dialect, ttnn_name, inputs, traits # [DeclareOpInterfaceMethods<DeviceCall>], outputs> {
  let own_methods = traits_method
      # Method<"kernels::Call $cppClass::call()", "return " # call>.text
      # Method<"void $cppClass::configure([[maybe_unused]] const kernels::Call& call)", configure>.text
      # Method<"bool $cppClass::takes_rows([[maybe_unused]] unsigned place)",
               "return (" # takes_rows # ") || gives_rows()">.text
      # Method<"bool $cppClass::gives_rows()", "return " # gives_rows>.text;
}

// One op in both dialects. `settings` are attributes that only the plan op has.
multiclass OpPair<string ttir, string ttnn, dag inputs, dag settings = (ins), list<Trait> traits = [Pure],
                  dag outputs = OneTensor> {
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, inputs, traits, outputs>;
  def Plan_#NAME#Op : PlanOp<ttnn, !con(inputs, settings), traits, outputs>;
}

#endif
