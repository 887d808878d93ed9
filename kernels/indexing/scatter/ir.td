// As torch.scatter. Without `reduce` the source overwrites the input.

let kind = "Scatter", shape = "kernels::scattered_shape(operand_shapes(op), getDim())",
    call = "call_of(op, kernels::Scatter{input_axis(op, getDim()), scatter_function(getReduce())})",
    split = "rule.aligned(getDim())", gives_rows = "true" in
defm Scatter : OpPair<"scatter", "scatter",
                      (ins Tensor:$input, Tensor:$indices, Tensor:$source, Int:$dim, OptionalAttr<StrAttr>:$reduce)>;
