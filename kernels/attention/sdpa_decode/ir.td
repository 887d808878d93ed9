// Attention for decode, on a plain cache or a paged one. In the latent form the value is the key, and `head_dim_v` of its
// columns count. With `has_config` the call has a program config, which a paged cache needs to be read quickly.

defvar Decoded = !con(Attended, (ins BoolOr<"false">:$has_config, OptionalAttr<Int>:$head_dim_v));

let kind = "SdpaDecode", takes_rows = "holds_indices(op, place)", decomposed_in = "Attention",
    decompose = "graph.in_bfloat16(op)", split = "split_decode(op, rule)",
    legalize = "decode_in_groups(op, graph, board)" in {
  let shape = "decode_shape(op, false)", call = "decode_call(op, false)" in
  defm SdpaDecode : OpPair<"scaled_dot_product_attention_decode", "transformer.scaled_dot_product_attention_decode",
                           Decoded, Computes, Segmented>;

  let shape = "decode_shape(op, true)", call = "decode_call(op, true)" in {
    defm PagedSdpaDecode : OpPair<"paged_scaled_dot_product_attention_decode",
                                  "transformer.paged_scaled_dot_product_attention_decode", Decoded, Computes, Segmented>;
    defm PagedLatentDecode : OpPair<"paged_flash_multi_latent_attention_decode",
                                    "transformer.paged_flash_multi_latent_attention_decode", Decoded, Computes,
                                    Segmented>;
  }
}
