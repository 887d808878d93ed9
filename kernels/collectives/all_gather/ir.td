// Joins the tensors of the chips along one axis of the mesh.

let kind = "AllGather", check = "verify_exchange(op, getClusterAxis(), std::nullopt, getAllGatherDim())",
    call = "call_of(op, kernels::AllGather{group_of(op, getClusterAxis()), input_axis(op, getAllGatherDim())})" in
defm AllGather : OpPair<"all_gather", "all_gather", (ins Tensor:$input, Int:$all_gather_dim, Int:$cluster_axis)>;
