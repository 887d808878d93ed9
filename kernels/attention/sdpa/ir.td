// Attention, for prefill.

def Plan_SdpaConfigAttr : PlanAttr<"SdpaConfig", "sdpa_config"> {
  let summary = "Chunks of queries and of keys, in rows. Without a grid, attention takes the board's";
  let parameters = (ins "int64_t":$q_chunk_size, "int64_t":$k_chunk_size, DefaultValuedParameter<"int", "0">:$grid_x,
                        DefaultValuedParameter<"int", "0">:$grid_y);
}

defvar SdpaSettings = !con(Computes, (ins OptionalAttr<Plan_SdpaConfigAttr>:$program_config));

let kind = "Sdpa", configure = "set_chunks(op, call)", split = "split_attention(op, rule)",
    decomposed_in = "Attention" in {
  let shape = "prefill_shape(op)", call = "sdpa_call(op)", decompose = "decompose_sdpa(op, graph)",
      legalize = "legalize_sdpa(op, graph)" in
  defm Sdpa : OpPair<"scaled_dot_product_attention", "transformer.scaled_dot_product_attention", Attended, SdpaSettings,
                     Segmented>;

  // A part of a prompt, on a paged cache that holds it and all before it. `positions` has the first query's.
  let decompose = "graph.in_bfloat16(op)", takes_rows = "holds_indices(op, place)" in {
    let shape = "chunk_shape(op)", call = "sdpa_call(op)" in
    defm ChunkedSdpa : OpPair<"chunked_scaled_dot_product_attention", "transformer.chunked_scaled_dot_product_attention",
                              Attended, SdpaSettings, Segmented>;

    // The value is the key, and `head_dim_v` of its columns count.
    let shape = "kernels::with_latent_width(chunk_shape(op), getHeadDimV())", call = "sdpa_call(op, true)" in
    defm ChunkedLatent : OpPair<"chunked_flash_mla_prefill", "transformer.chunked_flash_mla_prefill",
                                !con(Attended, (ins Int:$head_dim_v)), SdpaSettings, Segmented>;
  }
}
