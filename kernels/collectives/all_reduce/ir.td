// Combines the chips' tensors. `reduce` is sum, mean, max or min. TTNN has only the first.

let kind = "AllReduce", check = "verify_all_reduce(op)",
    call = "call_of(op, kernels::AllReduce{group_of(op, getClusterAxis())})" in
defm AllReduce : OpPair<"all_reduce", "all_reduce",
                        (ins Tensor:$input, Int:$cluster_axis, DefaultValuedStrAttr<StrAttr, "sum">:$reduce)>;
