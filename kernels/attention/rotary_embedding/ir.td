// Rotary embedding.

let kind = "RotaryEmbedding", shape = "kernels::rotated_shape(shape_of(getInput()), shape_of(getCos()), shape_of(getSin()))",
    check = "verify_rotary(op)" in
defm RotaryEmbedding : OpPair<"rotary_embedding", "experimental.rotary_embedding",
                              (ins Tensor:$input, Tensor:$cos, Tensor:$sin), Computes>;
