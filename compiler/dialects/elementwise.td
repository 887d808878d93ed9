// Elementwise ops. A row's name is also that of its function in kernels/eltwise/params.h.

defvar Pointwise = [Pure, ElementwiseOp];

multiclass Unary<string ttir, string ttnn = ttir, dag attributes = (ins), string arguments = "",
                 string function = "kernels::UnaryFunction::" # NAME> {
  defvar inputs = !con((ins Tensor:$input), attributes);
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, inputs, "verify_same_shape(op)", Pointwise>;
  def TTNN_#NAME#Op : TTNNOp<ttnn, inputs, "verify_same_shape(op)",
                             "unary_call(op, " # function # ", {" # arguments # "})", Pointwise>;
}

defm Abs : Unary<"abs">;
defm Acos : Unary<"acos">;
defm Acosh : Unary<"acosh">;
defm Asin : Unary<"asin">;
defm Asinh : Unary<"asinh">;
defm Atan : Unary<"atan">;
defm Atanh : Unary<"atanh">;
defm BitwiseNot : Unary<"bitwise_not">;
defm Cbrt : Unary<"cbrt">;
defm Ceil : Unary<"ceil">;
defm Celu : Unary<"celu", "celu", (ins RealOr<"1.0">:$alpha), "getAlpha()">;
defm Clamp : Unary<"clamp_scalar", "clamp", (ins Real:$min, Real:$max), "getMin(), getMax()">;
defm Cos : Unary<"cos">;
defm Cosh : Unary<"cosh">;
defm Elu : Unary<"elu", "elu", (ins RealOr<"1.0">:$parameter), "getParameter()">;
defm Erf : Unary<"erf">;
defm Erfc : Unary<"erfc">;
defm Erfinv : Unary<"erfinv">;
defm Exp : Unary<"exp">;
defm Exp2 : Unary<"exp2">;
defm Expm1 : Unary<"expm1">;
defm Floor : Unary<"floor">;
defm Frac : Unary<"frac">;
defm Gelu : Unary<"gelu", "gelu", (ins OptionalAttr<StrAttr>:$approximate), "", "gelu_function(getApproximate())">;
defm Hardsigmoid : Unary<"hardsigmoid">;
defm Hardswish : Unary<"hardswish">;
defm IsFinite : Unary<"isfinite">;
defm LeakyRelu : Unary<"leaky_relu", "leaky_relu", (ins RealOr<"0.01">:$parameter), "getParameter()">;
defm Log : Unary<"log">;
defm Log10 : Unary<"log10">;
defm Log1p : Unary<"log1p">;
defm Log2 : Unary<"log2">;
defm LogSigmoid : Unary<"log_sigmoid">;
defm LogicalNot : Unary<"logical_not">;
defm Mish : Unary<"mish">;
defm Neg : Unary<"neg">;
defm Reciprocal : Unary<"reciprocal">;
defm Relu : Unary<"relu">;
defm Relu6 : Unary<"relu6">;
defm Round : Unary<"round">;
defm Rsqrt : Unary<"rsqrt">;
defm Sigmoid : Unary<"sigmoid">;
defm Sign : Unary<"sign">;
defm Signbit : Unary<"signbit">;
defm Silu : Unary<"silu">;
defm Sin : Unary<"sin">;
defm Sinh : Unary<"sinh">;
defm Softplus : Unary<"softplus">;
defm Softsign : Unary<"softsign">;
defm Sqrt : Unary<"sqrt">;
defm Square : Unary<"square">;
defm Tan : Unary<"tan">;
defm Tanh : Unary<"tanh">;
defm Trunc : Unary<"trunc">;
defm Typecast : Unary<"typecast">;

// In TTNN the second operand may be a number.
multiclass Binary<string ttir, string ttnn = ttir, string function = NAME> {
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, (ins Tensor:$lhs, Tensor:$rhs), "verify_elementwise(op, 2)", Pointwise>;
  def TTNN_#NAME#Op : TTNNOp<ttnn, (ins Tensor:$lhs, Optional<Tensor>:$rhs, OptionalAttr<Real>:$scalar),
                             "verify_elementwise(op, getScalar() ? 1 : 2)",
                             "binary_call(op, kernels::BinaryFunction::" # function # ", getScalar())", Pointwise>;
}

defm Add : Binary<"add">;
defm Atan2 : Binary<"atan2">;
defm BitwiseAnd : Binary<"bitwise_and">;
defm BitwiseOr : Binary<"bitwise_or">;
defm BitwiseXor : Binary<"bitwise_xor">;
defm Divide : Binary<"div", "divide">;
defm Equal : Binary<"eq">;
defm Fmod : Binary<"fmod">;
defm Greater : Binary<"gt">;
defm GreaterEqual : Binary<"ge">;
defm Less : Binary<"lt">;
defm LessEqual : Binary<"le">;
defm LogicalAnd : Binary<"logical_and">;
defm LogicalOr : Binary<"logical_or">;
defm LogicalShiftRight : Binary<"logical_right_shift", "logical_right_shift", "ShiftRight">;
defm LogicalXor : Binary<"logical_xor">;
defm Maximum : Binary<"maximum">;
defm Minimum : Binary<"minimum">;
defm Multiply : Binary<"multiply">;
defm NotEqual : Binary<"ne">;
defm Power : Binary<"pow">;
defm Remainder : Binary<"remainder">;
defm ShiftLeft : Binary<"logical_left_shift">;
defm ShiftRight : Binary<"right_shift", "bitwise_right_shift">;
defm Subtract : Binary<"subtract">;

// decompose-functions spells these out.
def TTIR_SeluOp : TTIROp<"selu",
    (ins Tensor:$input, RealOr<"1.0507009873554805">:$scale, RealOr<"1.6732632423543772">:$alpha),
    "verify_same_shape(op)", Pointwise>;
def TTIR_FloorDivideOp : TTIROp<"floor_divide", (ins Tensor:$lhs, Tensor:$rhs), "verify_elementwise(op, 2)", Pointwise>;
def TTIR_HypotOp : TTIROp<"hypot", (ins Tensor:$lhs, Tensor:$rhs), "verify_elementwise(op, 2)", Pointwise>;

def TTIR_ClampTensorOp : TTIROp<"clamp_tensor", (ins Tensor:$input, Tensor:$min, Tensor:$max),
                                "verify_elementwise(op, 3)", Pointwise>;

def TTIR_WhereOp : TTIRDirectOp<"where", "where", (ins Tensor:$condition, Tensor:$if_true, Tensor:$if_false),
                              "verify_elementwise(op, 3)", Pointwise>;
def TTNN_WhereOp : TTNNOp<"where",
    (ins Tensor:$condition, Variadic<Tensor>:$branches, OptionalAttr<Real>:$if_true, OptionalAttr<Real>:$if_false),
    "verify_elementwise(op, 1 + !getIfTrue() + !getIfFalse())",
    "call_of(op, kernels::Where{getIfTrue(), getIfFalse()})", Pointwise>;
