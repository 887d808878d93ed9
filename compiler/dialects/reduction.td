// Reductions, scans and sorts. Without `dim_arg`, a reduction takes every dimension.

defvar Reduced = (ins Tensor:$input, OptionalAttr<Ints>:$dim_arg, BoolOr<"false">:$keep_dim);
defvar ReduceCheck = "verify_reduction(op, getDimArg(), getKeepDim())";

// A row's name is also that of its function in kernels/reduction/params.h.
multiclass Reduction<string mnemonic> {
  def TTIR_#NAME#Op : TTIRDirectOp<mnemonic, mnemonic, Reduced, ReduceCheck>;
  def TTNN_#NAME#Op : TTNNOp<mnemonic, !con(Reduced, Computes), ReduceCheck,
                             "reduce_call(op, kernels::ReduceFunction::" # NAME # ", getDimArg())">;
}

defm Sum : Reduction<"sum">;
defm Mean : Reduction<"mean">;
defm Max : Reduction<"max">;
defm Min : Reduction<"min">;
defm Product : Reduction<"prod">;

def TTIR_ReduceAndOp : TTIROp<"reduce_and", Reduced, ReduceCheck>;
def TTIR_ReduceOrOp : TTIROp<"reduce_or", Reduced, ReduceCheck>;

defm ArgMax : OpPair<"argmax", "argmax", Reduced, ReduceCheck, "argmax_call(op)">;

// Both launch the same device op.
multiclass Scan<string mnemonic> {
  defm "" : OpPair<mnemonic, mnemonic, (ins Tensor:$input, Int:$dim), "verify_along(op, getDim())",
                  "call_of(op, kernels::CumSum{input_axis(op, getDim())})">;
}

defm CumSum : Scan<"cumsum">;
defm CumProd : Scan<"cumprod">;

defvar ValuesAndIndices = (outs Tensor:$values, Tensor:$indices);
defm TopK : OpPair<"topk", "topk", (ins Tensor:$input, Int:$k, IntOr<-1>:$dim, BoolOr<"true">:$largest),
                  "verify_top_k(op, getDim(), getK())", "top_k_call(op, getDim(), getLargest())", (ins), [Pure],
                  ValuesAndIndices>;
defm Sort : OpPair<"sort", "sort", (ins Tensor:$input, IntOr<-1>:$dim, BoolOr<"false">:$descending),
                  "verify_top_k(op, getDim(), std::nullopt)", "top_k_call(op, getDim(), getDescending())", (ins),
                  [Pure], ValuesAndIndices>;
