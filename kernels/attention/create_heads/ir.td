// Splits a projection into heads. The numbers of heads are those of the results.

let kind = "CreateHeads", check = "verify_split_heads(op)",
    call = "call_of(op, kernels::CreateHeads{.transpose_k = getTransposeKey()})", decomposed_in = "Attention",
    decompose = "split_odd_heads(op, graph)" in
defm SplitHeads : OpPair<"split_query_key_value_and_split_heads", "transformer.split_query_key_value_and_split_heads",
                         (ins Tensor:$input, Optional<Tensor>:$kv_input, BoolOr<"false">:$transpose_key), (ins), [Pure],
                         (outs Tensor:$query, Tensor:$key, Tensor:$value)>;

// One tensor of heads, from [B, 1, S, width].
let kind = "CreateHeads", check = "verify_heads_alone(op)" in
defm SplitHeadsAlone : OpPair<"split_heads", "experimental.nlp_create_qkv_heads", (ins Tensor:$input)>;

// For decode: [1, 1, users, width] gives three of [1, users, heads, size].
let kind = "CreateHeads", check = "verify_user_heads(op)", call = "call_of(op, kernels::CreateHeads{.decode = true})" in
defm SplitUserHeads : OpPair<"split_heads_decode", "experimental.nlp_create_qkv_heads_decode", (ins Tensor:$input), (ins),
                             [Pure], (outs Tensor:$query, Tensor:$key, Tensor:$value)>;
