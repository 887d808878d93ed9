// Padding is a pair, before and after, for each dimension.

let kind = "Pad", shape = "kernels::shape_with_padding(shape_of(getInput()), getPadding())",
    check = "expect_moved(op, infer_shape())", call = "call_of(op, kernels::Pad::of(getPadding(), getValue()))",
    split = "rule.aligned(spmd::changed(getPadding(), 0, 2))",
    gives_rows = "kernels::Pad::of(getPadding(), getValue()).pads_in_front()" in
defm Pad : OpPair<"pad", "pad", (ins Tensor:$input, Ints:$padding, RealOr<"0.0">:$value)>;
