// Permutes.

let kind = "Permute", shape = "kernels::permuted_shape(shape_of(getInput()), getPermutation())",
    check = "expect_moved(op, infer_shape())", call = "call_of(op, kernels::Permute{narrowed(getPermutation())})",
    split = "rule.permute(getPermutation())" in
defm Permute : OpPair<"permute", "permute", (ins Tensor:$input, Ints:$permutation)>;
