// Attention over a sequence that is split along one axis of the mesh.

let kind = "RingAttention", shape = "ring_attention_shape(op, getClusterAxis())", call = "ring_attention_call(op)",
    decomposed_in = "Attention", decompose = "graph.in_bfloat16(op)" in
defm RingAttention : OpPair<"ring_attention", "transformer.ring_joint_scaled_dot_product_attention",
    (ins Tensor:$query, Tensor:$key, Tensor:$value, Int:$cluster_axis, BoolOr<"true">:$is_causal,
         OptionalAttr<Real>:$scale),
    Computes>;
