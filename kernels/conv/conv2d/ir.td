// Convolution, and the host's preparation of its weights.

def Plan_ConvTuningAttr : PlanAttr<"ConvTuning", "conv_tuning"> {
  let summary = "A convolution's blocks and buffers, and how an image in DRAM is sliced along one of its sides";
  let parameters = (ins "int64_t":$act_block_h, "int64_t":$buffers,
                        DefaultValuedParameter<"int64_t", "0">:$full_inner_dim,
                        DefaultValuedParameter<"int64_t", "0">:$height_slices,
                        DefaultValuedParameter<"int64_t", "0">:$width_slices,
                        DefaultValuedParameter<"int64_t", "0">:$slices_in_blocks);
}

// In TTNN an image is [1, 1, N*H*W, C]. A transposed convolution's axes describe its zero-stuffed input.
class PlanConvOp<string mnemonic, dag attributes = (ins)>
    : PlanOp<mnemonic, !con(Convolved, (ins Int:$batch_size, Plan_WindowAxisAttr:$height, Plan_WindowAxisAttr:$width,
                                            Int:$groups),
                            attributes, Computes, (ins OptionalAttr<Plan_ConvTuningAttr>:$conv_config))>;

let kind = "Conv2d", shape = "kernels::flat_window_shape(window_of(op), shape_of(getInput()), shape_of(getWeight()))",
    configure = "set_conv_tuning(op, call)" in {
  let call = "conv_call(op, {1, 1})", takes_rows = "is_narrow_image(op, place) && !prefers_tiles(op)" in
  def Plan_Conv2dOp : PlanConvOp<"conv2d">;

  let call = "conv_call(op, getStride().vec())", takes_rows = "is_narrow_image(op, place)" in
  def Plan_ConvTranspose2dOp : PlanConvOp<"conv_transpose2d", (ins Ints:$stride)>;
}

// From [O, I / groups, H, W], or for a transposed convolution [I, O / groups, H, W], to a matrix.
// The host first multiplies each output channel by its `scale`.
let check = "verify_prepared_weights(op)" in {
  def Plan_PrepareConvWeightsOp : PlanHostOp<"prepare_conv_weights",
      (ins Tensor:$weight, Optional<Tensor>:$scale, Int:$groups)>;
  def Plan_PrepareConvTranspose2dWeightsOp : PlanHostOp<"prepare_conv_transpose2d_weights",
      (ins Tensor:$weight, Optional<Tensor>:$scale, Int:$groups, BoolAttr:$mirror_kernel)>;
}
