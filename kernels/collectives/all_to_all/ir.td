// Splits one dimension between the chips, and joins another from them.

let kind = "AllToAll", check = "verify_exchange(op, getClusterAxis(), getSplitDim(), getConcatDim())",
    call = "all_to_all_call(op)" in
defm AllToAll : OpPair<"all_to_all", "experimental.all_to_all_async_generic",
                       (ins Tensor:$input, Int:$split_dim, Int:$concat_dim, Int:$cluster_axis)>;
