// Joins heads.

let kind = "ConcatHeads", shape = "kernels::joined_heads_shape(shape_of(getInput()))", decomposed_in = "Attention",
    decompose = "concatenate_odd_heads(op, graph)" in
defm ConcatenateHeads : OpPair<"concatenate_heads", "transformer.concatenate_heads", (ins Tensor:$input)>;
