// Where. In a plan either branch may be a number.

let kind = "Where", shape = "kernels::joint_shape(operand_shapes(op))" in {
  let check = "verify_elementwise(op, 3)" in
  def TTIR_WhereOp : TTIRDirectOp<"where", "where", (ins Tensor:$condition, Tensor:$if_true, Tensor:$if_false), Pointwise>;

  let check = "verify_elementwise(op, 1 + !getIfTrue() + !getIfFalse())",
      call = "call_of(op, kernels::Where{getIfTrue(), getIfFalse()})" in
  def Plan_WhereOp : PlanOp<"where",
      (ins Tensor:$condition, Variadic<Tensor>:$branches, OptionalAttr<Real>:$if_true, OptionalAttr<Real>:$if_false),
      Pointwise>;
}
