// Attention, for prefill.

def Plan_SdpaConfigAttr : PlanAttr<"SdpaConfig", "sdpa_config"> {
  let summary = "Chunks of queries and of keys, in rows. Without a grid, attention takes the board's";
  let parameters = (ins "int64_t":$q_chunk_size, "int64_t":$k_chunk_size, DefaultValuedParameter<"int", "0">:$grid_x,
                        DefaultValuedParameter<"int", "0">:$grid_y);
}

let kind = "Sdpa", shape = "prefill_shape(op)", call = "sdpa_call(op)", configure = "set_chunks(op, call)",
    split = "split_attention(op, rule)", decomposed_in = "Attention", decompose = "decompose_sdpa(op, graph)",
    legalize = "legalize_sdpa(op, graph)" in
defm Sdpa : OpPair<"scaled_dot_product_attention", "transformer.scaled_dot_product_attention", Attended,
                   !con(Computes, (ins OptionalAttr<Plan_SdpaConfigAttr>:$program_config)), Segmented>;
