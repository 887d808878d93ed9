// Joins heads.

let kind = "ConcatHeads", shape = "kernels::joined_heads_shape(shape_of(getInput()))", decomposed_in = "Attention",
    decompose = "concatenate_odd_heads(op, graph)" in
defm ConcatenateHeads : OpPair<"concatenate_heads", "transformer.concatenate_heads", (ins Tensor:$input)>;

// For decode: [1, 32, heads, size] gives [1, 1, 32, width].
let kind = "ConcatHeads", shape = "joined_users_shape(shape_of(getInput()))",
    call = "call_of(op, kernels::ConcatHeads{.decode = true})" in
defm ConcatenateUserHeads : OpPair<"concatenate_heads_decode", "experimental.nlp_concat_heads_decode", (ins Tensor:$input)>;
