// Concatenation.

let kind = "Concat", shape = "kernels::concatenated_shape(operand_shapes(op), getDim())",
    check = "expect_moved(op, infer_shape())", call = "call_of(op, kernels::Concat{input_axis(op, getDim())})",
    split = "rule.aligned(getDim())" in
defm Concat : OpPair<"concat", "concat", (ins Variadic<Tensor>:$inputs, Int:$dim)>;
