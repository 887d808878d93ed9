// Slices, with Python's bounds.

defvar SliceBounds = (ins Ints:$begins, Ints:$ends, Ints:$step);

let kind = "Slice", shape = "kernels::sliced_shape(shape_of(getInput()), getBegins(), getEnds(), getStep())",
    check = "expect_moved(op, infer_shape())" in {
  let split = "rule.aligned(spmd::changed(getStep(), 1))" in
  def TTIR_SliceOp : TTIRDirectOp<"slice_static", "slice", !con((ins Tensor:$input), SliceBounds)>;

  // With `bounds`, the begins and ends are read from those tensors, and the attributes stand in for them when timing.
  let call = "call_of(op, kernels::Slice{getBegins().vec(), getStep().vec()})" in
  def Plan_SliceOp : PlanOp<"slice", !con((ins Tensor:$input, Variadic<Tensor>:$bounds), SliceBounds)>;
}
