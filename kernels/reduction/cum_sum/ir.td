// Cumulative sums and products.

let kind = "CumSum", shape = "kernels::copy_of(shape_of(getInput()))", check = "verify_along(op, getDim())",
    split = "rule.aligned(getDim())" in {
  let call = "call_of(op, kernels::CumSum{input_axis(op, getDim())})" in
  defm CumSum : OpPair<"cumsum", "cumsum", (ins Tensor:$input, Int:$dim)>;

  let call = "call_of(op, kernels::CumSum{.dim = input_axis(op, getDim()), .product = true})" in
  defm CumProd : OpPair<"cumprod", "cumprod", (ins Tensor:$input, Int:$dim)>;
}
