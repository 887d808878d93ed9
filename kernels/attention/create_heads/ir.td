// Splits a projection into heads. The numbers of heads are those of the results.

let kind = "CreateHeads", check = "verify_split_heads(op)",
    call = "call_of(op, kernels::CreateHeads{.transpose_k = getTransposeKey()})", decomposed_in = "Attention",
    decompose = "split_odd_heads(op, graph)" in
defm SplitHeads : OpPair<"split_query_key_value_and_split_heads", "transformer.split_query_key_value_and_split_heads",
                         (ins Tensor:$input, Optional<Tensor>:$kv_input, BoolOr<"false">:$transpose_key), (ins), [Pure],
                         (outs Tensor:$query, Tensor:$key, Tensor:$value)>;
