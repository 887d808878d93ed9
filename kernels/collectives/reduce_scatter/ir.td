// Combines the chips' tensors, and splits the result. `reduce` is sum, mean, max or min. TTNN has only the first.

let kind = "ReduceScatter", check = "verify_reduce_scatter(op)",
    call = "call_of(op, kernels::ReduceScatter{group_of(op, getClusterAxis()), input_axis(op, getScatterDim())})" in
defm ReduceScatter : OpPair<"reduce_scatter", "reduce_scatter",
    (ins Tensor:$input, Int:$cluster_axis, DefaultValuedStrAttr<StrAttr, "sum">:$reduce, Int:$scatter_dim)>;
