// The ops between chips, and those that say how a tensor lies on them. Their function has the mesh: see mesh.h.

defm AllGather : OpPair<"all_gather", "all_gather", (ins Tensor:$input, Int:$all_gather_dim, Int:$cluster_axis),
    "verify_exchange(op, getClusterAxis(), std::nullopt, getAllGatherDim())",
    "call_of(op, kernels::AllGather{group_of(op, getClusterAxis()), input_axis(op, getAllGatherDim())})">;
defm MeshPartition : OpPair<"mesh_partition", "mesh_partition", (ins Tensor:$input, Int:$dim, Int:$cluster_axis),
    "verify_exchange(op, getClusterAxis(), getDim(), std::nullopt)",
    "call_of(op, kernels::MeshPartition{group_of(op, getClusterAxis()), input_axis(op, getDim())})">;
defm AllToAll : OpPair<"all_to_all", "experimental.all_to_all_async_generic",
    (ins Tensor:$input, Int:$split_dim, Int:$concat_dim, Int:$cluster_axis),
    "verify_exchange(op, getClusterAxis(), getSplitDim(), getConcatDim())",
    "call_of(op, kernels::AllToAll{group_of(op, getClusterAxis()), input_axis(op, getSplitDim()), input_axis(op, getConcatDim())})">;

// `reduce` is sum, mean, max or min. TTNN has only the first.
defvar Combined = (ins Tensor:$input, Int:$cluster_axis, DefaultValuedStrAttr<StrAttr, "sum">:$reduce);
defm AllReduce : OpPair<"all_reduce", "all_reduce", Combined,
    "verify_combination(op, getClusterAxis(), std::nullopt, getReduce())",
    "call_of(op, kernels::AllReduce{group_of(op, getClusterAxis())})">;
defm ReduceScatter : OpPair<"reduce_scatter", "reduce_scatter", !con(Combined, (ins Int:$scatter_dim)),
    "verify_combination(op, getClusterAxis(), getScatterDim(), getReduce())",
    "call_of(op, kernels::ReduceScatter{group_of(op, getClusterAxis()), input_axis(op, getScatterDim())})">;

// A sender and then a receiver, for each pair. A chip that is sent nothing gets zeros.
defm CollectivePermute : OpPair<"collective_permute", "point_to_point", (ins Tensor:$input, Ints:$source_target_pairs),
    "verify_pairs(op, getSourceTargetPairs())", "point_to_point_call(op)">;

defm RingAttention : OpPair<"ring_attention", "transformer.ring_joint_scaled_dot_product_attention",
    (ins Tensor:$query, Tensor:$key, Tensor:$value, Int:$cluster_axis, BoolOr<"true">:$is_causal,
         OptionalAttr<Real>:$scale),
    "verify_ring_attention(op, getClusterAxis())", "ring_attention_call(op)", Computes>;

// Its rows are split between the chips. The residual is added first.
def TTIR_DistributedRmsNormOp : TTIROp<"distributed_rms_norm",
    (ins Tensor:$input, Optional<Tensor>:$weight, Optional<Tensor>:$residual, Int:$cluster_axis,
         RealOr<"1e-5">:$epsilon),
    "verify_distributed_norm(op)", [Pure, AttrSizedOperandSegments]>;

// These three take a sharding: for each axis of the mesh, the dimension that it splits or -1.
def TTIR_ShardingConstraintOp : TTIROp<"sharding_constraint", (ins Tensor:$input, Ints:$sharding),
                                       "verify_constraint(op, getSharding())">;
// Between a whole tensor and each chip's part of it, on which the ops in between work.
def TTIR_ToLocalOp : TTIROp<"to_local", (ins Tensor:$input, Ints:$sharding),
                            "verify_parts(op, getInput(), getResult(), getSharding())">;
def TTIR_ToGlobalOp : TTIROp<"to_global", (ins Tensor:$input, Ints:$sharding),
                             "verify_parts(op, getResult(), getInput(), getSharding())">;
