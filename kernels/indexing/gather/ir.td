// As torch.gather.

let kind = "Gather", shape = "kernels::gathered_shape(shape_of(getInput()), shape_of(getIndices()), getDim())",
    call = "call_of(op, kernels::Gather{input_axis(op, getDim())})", split = "rule.aligned(getDim())",
    legalize = "gather_in_a_matrix(op, graph)" in
defm GatherDim : OpPair<"gather_dim", "gather", (ins Tensor:$input, Tensor:$indices, Int:$dim)>;
