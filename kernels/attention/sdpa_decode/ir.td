// Attention for decode, on a plain cache or a paged one.

let kind = "SdpaDecode", takes_rows = "holds_indices(op, place)", decomposed_in = "Attention",
    decompose = "graph.in_bfloat16(op)" in {
  let shape = "decode_shape(op, false)", call = "decode_call(op, false)" in
  defm SdpaDecode : OpPair<"scaled_dot_product_attention_decode", "transformer.scaled_dot_product_attention_decode",
                           Attended, Computes, Segmented>;

  let shape = "decode_shape(op, true)", call = "decode_call(op, true)" in
  defm PagedSdpaDecode : OpPair<"paged_scaled_dot_product_attention_decode",
                                "transformer.paged_scaled_dot_product_attention_decode", Attended, Computes, Segmented>;
}
