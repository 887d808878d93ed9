// Attention, and the ops that split and join its heads.

defvar Attended = (ins Tensor:$query, Tensor:$key, Tensor:$value, Optional<Tensor>:$mask, Optional<Tensor>:$positions,
                       Optional<Tensor>:$page_table, Optional<Tensor>:$sink, BoolOr<"true">:$is_causal,
                       OptionalAttr<Real>:$scale, OptionalAttr<Int>:$sliding_window_size);

multiclass Attention<string mnemonic, string form, string params> {
  defvar check = "verify_attention(op, AttentionForm::" # form # ", getMask())";
  defvar traits = [Pure, AttrSizedOperandSegments];
  def TTIR_#NAME#Op : TTIRDirectOp<mnemonic, "transformer." # mnemonic, Attended, check, traits>;
  def TTNN_#NAME#Op : TTNNOp<"transformer." # mnemonic, !con(Attended, Computes), check,
                             "call_of(op, kernels::" # params # ", getMask() ? 4 : 3)", traits>;
}

defm Sdpa : Attention<"scaled_dot_product_attention", "Prefill", "Sdpa{getIsCausal() && !getMask(), getScale()}">;
defm SdpaDecode : Attention<"scaled_dot_product_attention_decode", "Decode", "SdpaDecode{.scale = getScale()}">;
defm PagedSdpaDecode : Attention<"paged_scaled_dot_product_attention_decode", "PagedDecode",
                                 "SdpaDecode{.scale = getScale(), .paged = true}">;

// The numbers of heads are those of the results.
defm SplitHeads : OpPair<"split_query_key_value_and_split_heads", "transformer.split_query_key_value_and_split_heads",
                        (ins Tensor:$input, Optional<Tensor>:$kv_input, BoolOr<"false">:$transpose_key),
                        "verify_split_heads(op)", "split_heads_call(op)", (ins), [Pure],
                        (outs Tensor:$query, Tensor:$key, Tensor:$value)>;
defm ConcatenateHeads : OpPair<"concatenate_heads", "transformer.concatenate_heads", (ins Tensor:$input),
                              "verify_concatenate_heads(op)", "concatenate_heads_call(op)">;

// x [B, H, S, D] with cos and sin [1, 1, S, D], or one row of each for all of x.
defm RotaryEmbedding : OpPair<"rotary_embedding", "experimental.rotary_embedding",
                             (ins Tensor:$input, Tensor:$cos, Tensor:$sin), "verify_rotary(op)",
                             "call_of(op, kernels::RotaryEmbedding{})", Computes>;
