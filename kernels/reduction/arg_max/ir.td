// The index of the largest element.

let kind = "ArgMax", shape = "kernels::reduced_shape(shape_of(getInput()), getDimArg(), getKeepDim())",
    check = "verify_reduction(op, getDimArg(), getKeepDim())", call = "argmax_call(op)",
    split = "split_argmax(op, rule)", legalize = "give_unsigned(op, graph)",
    gives_rows = "true" in
defm ArgMax : OpPair<"argmax", "argmax", Reduced>;
