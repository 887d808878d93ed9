// Group norm, of an image whose channels are in any dimension but the first.

let kind = "GroupNorm", shape = "kernels::group_norm_shape(operand_shapes(op), getNumGroups(), getChannelDim())",
    call = "call_of(op, kernels::GroupNorm{getNumGroups(), getEpsilon()}, {getInput(), getWeight(), getBias()})",
    split = "rule.by_batch()", takes_rows = "place > 0", decomposed_in = "Norms",
    decompose = "flatten_group_norm(op, graph)", legalize = "shape_group_weights(op, graph)" in
defm GroupNorm : OpPair<"group_norm", "group_norm",
                        (ins Tensor:$input, Optional<Tensor>:$weight, Optional<Tensor>:$bias, RealOr<"1e-12">:$epsilon,
                             Int:$num_groups, IntOr<3>:$channel_dim),
                        Computes, Segmented>;
