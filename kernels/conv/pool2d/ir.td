// Pooling. In TTNN an image is [1, 1, N*H*W, C].

class PlanPoolOp<string mnemonic, dag attributes = (ins)>
    : PlanOp<mnemonic, !con((ins Tensor:$input, Int:$batch_size, Plan_WindowAxisAttr:$height,
                                 Plan_WindowAxisAttr:$width), attributes)>;

let kind = "Pool2d", shape = "kernels::flat_window_shape(window_of(op), shape_of(getInput()), shape_of(getInput()))",
    takes_rows = "is_narrow_image(op, place)" in {
  let call = "call_of(op, kernels::Pool2d{window_of(op)})" in
  def Plan_MaxPool2dOp : PlanPoolOp<"max_pool2d">;

  // `overhang` is the part of the far padding that ceil_mode added, which no average counts.
  let call = "average_pool_call(op)" in
  def Plan_AvgPool2dOp : PlanPoolOp<"avg_pool2d", (ins BoolAttr:$count_include_pad, OptionalAttr<Ints>:$overhang)>;
}
