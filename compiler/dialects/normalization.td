// Softmax and the norms.

defm Softmax : OpPair<"softmax", "softmax", (ins Tensor:$input, Int:$dimension, BoolOr<"false">:$numericStable),
                     "verify_along(op, getDimension())",
                     "call_of(op, kernels::Softmax{input_axis(op, getDimension()), getNumericStable()})", Computes>;

defvar Normed = (ins Tensor:$input, Optional<Tensor>:$weight, Optional<Tensor>:$bias);
defvar Segmented = [Pure, AttrSizedOperandSegments];

multiclass RowNorm<string mnemonic, string rms> {
  defvar inputs = !con(Normed, (ins RealOr<"1e-5">:$epsilon, Ints:$normalized_shape));
  defvar check = "verify_row_norm(op, getNormalizedShape())";
  def TTIR_#NAME#Op : TTIRDirectOp<mnemonic, mnemonic, inputs, check, Segmented>;
  def TTNN_#NAME#Op : TTNNOp<mnemonic, !con(inputs, Computes), check,
      "call_of(op, kernels::LayerNorm{" # rms # ", false, bool(getWeight()), bool(getBias()), getEpsilon()})",
      Segmented>;
}

defm LayerNorm : RowNorm<"layer_norm", "false">;
defm RmsNorm : RowNorm<"rms_norm", "true">;

defm GroupNorm : OpPair<"group_norm", "group_norm",
                       !con(Normed, (ins RealOr<"1e-12">:$epsilon, Int:$num_groups, IntOr<3>:$channel_dim)),
                       "verify_group_norm(op, getNumGroups(), getChannelDim())",
                       "call_of(op, kernels::GroupNorm{getNumGroups(), getEpsilon()})", Computes, Segmented>;

def TTIR_BatchNormOp : TTIROp<"batch_norm_inference",
    (ins Tensor:$input, Tensor:$weight, Tensor:$bias, Tensor:$mean, Tensor:$variance, Real:$epsilon,
         IntOr<1>:$dimension),
    "verify_batch_norm(op, getDimension())">;
def TTNN_BatchNormOp : TTNNOp<"batch_norm",
    !con((ins Tensor:$input, Tensor:$mean, Tensor:$variance, Tensor:$weight, Tensor:$bias, Real:$epsilon), Computes),
    "verify_batch_norm(op, 1)", "call_of(op, kernels::BatchNorm{getEpsilon()})">;
