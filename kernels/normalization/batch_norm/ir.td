// Batch norm for inference. TTNN's takes its operands in another order, and only NCHW.

let kind = "BatchNorm" in {
  let shape = "kernels::batch_norm_shape(operand_shapes(op), getDimension())",
      split = "rule.aligned(getDimension(), false, 1)", decomposed_in = "Norms",
      decompose = "lower_batch_norm(op, graph)" in
  def TTIR_BatchNormOp : TTIROp<"batch_norm_inference",
      (ins Tensor:$input, Tensor:$weight, Tensor:$bias, Tensor:$mean, Tensor:$variance, Real:$epsilon,
           IntOr<1>:$dimension)>;

  let shape = "kernels::batch_norm_shape(operand_shapes(op), 1)",
      call = "call_of(op, kernels::BatchNorm{getEpsilon()})" in
  def Plan_BatchNormOp : PlanOp<"batch_norm",
      !con((ins Tensor:$input, Tensor:$mean, Tensor:$variance, Tensor:$weight, Tensor:$bias, Real:$epsilon), Computes)>;
}
