// Each chip keeps its own part.

let kind = "MeshPartition", check = "verify_exchange(op, getClusterAxis(), getDim(), std::nullopt)",
    call = "call_of(op, kernels::MeshPartition{group_of(op, getClusterAxis()), input_axis(op, getDim())})",
    gives_rows = "cuts_within_tiles(op)" in
defm MeshPartition : OpPair<"mesh_partition", "mesh_partition", (ins Tensor:$input, Int:$dim, Int:$cluster_axis)>;
