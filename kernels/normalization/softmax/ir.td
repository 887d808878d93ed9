// Softmax.

let kind = "Softmax", check = "verify_along(op, getDimension())",
    call = "call_of(op, kernels::Softmax{input_axis(op, getDimension()), getNumericStable()})",
    split = "rule.aligned(getDimension())" in
defm Softmax : OpPair<"softmax", "softmax", (ins Tensor:$input, Int:$dimension, BoolOr<"false">:$numericStable),
                      Computes>;
