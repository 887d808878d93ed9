// The functions of one tensor. A row's name is also that of its UnaryFunction.

defvar ShapeOfUnary = "kernels::copy_of(shape_of(getInput()))";

multiclass Unary<string ttir, string ttnn = ttir, dag attributes = (ins), string arguments = "",
                 string function = "kernels::UnaryFunction::" # NAME> {
  let kind = "Unary", shape = ShapeOfUnary, call = "unary_call(op, {" # function # ", {" # arguments # "}})" in
  defm "" : OpPair<ttir, ttnn, !con((ins Tensor:$input), attributes), (ins), Pointwise>;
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

// Between float32 and a 32-bit integer, with the bits kept.
let kind = "Unary", shape = ShapeOfUnary, check = "verify_words(op)", split = "rule.aligned({}, true)",
    call = "unary_call(op, {kernels::UnaryFunction::Typecast}, /*keeps_bits=*/true)" in
defm Bitcast : OpPair<"bitcast", "bitcast", (ins Tensor:$input)>;
