// LayerNorm and RMSNorm, over the last dimensions.

defvar RowNormed = (ins Tensor:$input, Optional<Tensor>:$weight, Optional<Tensor>:$bias, RealOr<"1e-5">:$epsilon,
                        Ints:$normalized_shape);

let kind = "LayerNorm", shape = "kernels::row_norm_shape(operand_shapes(op), getNormalizedShape())",
    split = "split_row_norm(op, rule)", decomposed_in = "Norms", decompose = "merge_normalized_dimensions(op, graph)" in {
  let call = "row_norm_call(op, false)" in
  defm LayerNorm : OpPair<"layer_norm", "layer_norm", RowNormed, Computes, Segmented>;

  let call = "row_norm_call(op, true)" in
  defm RmsNorm : OpPair<"rms_norm", "rms_norm", RowNormed, Computes, Segmented>;
}
