// Matrix multiplications, without a bias and with one.

defvar Transposes = (ins BoolOr<"false">:$transpose_a, BoolOr<"false">:$transpose_b);

let kind = "Matmul", shape = "matmul_shape(op)", check = "verify_matmul(op)", call = "matmul_call(op)",
    configure = "set_matmul_config(op, call)", split = "rule.matmul(getTransposeA(), getTransposeB())" in {
  defm Matmul : OpPair<"matmul", "matmul", !con((ins Tensor:$a, Tensor:$b), Transposes), MatmulSettings>;
  defm Linear : OpPair<"linear", "linear", !con((ins Tensor:$a, Tensor:$b, Optional<Tensor>:$bias), Transposes),
                       MatmulSettings>;
}
