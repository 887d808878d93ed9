// Matrix multiplications.

defvar Transposes = (ins BoolOr<"false">:$transpose_a, BoolOr<"false">:$transpose_b);
defvar MatmulSettings = !con((ins OptionalAttr<TTNN_MatmulConfigAttr>:$program_config), Computes);
defvar MatmulCheck = "verify_matmul(op, getTransposeA(), getTransposeB())";
defvar MatmulCall = "matmul_call(op, getProgramConfigAttr(), getTransposeA(), getTransposeB())";

defm Matmul : OpPair<"matmul", "matmul", !con((ins Tensor:$a, Tensor:$b), Transposes), MatmulCheck, MatmulCall,
                    MatmulSettings>;
defm Linear : OpPair<"linear", "linear", !con((ins Tensor:$a, Tensor:$b, Optional<Tensor>:$bias), Transposes),
                    MatmulCheck, MatmulCall, MatmulSettings>;

def TTIR_DotGeneralOp : TTIROp<"dot_general",
    (ins Tensor:$lhs, Tensor:$rhs, Ints:$batch_dims_lhs, Ints:$contract_dims_lhs, Ints:$batch_dims_rhs,
         Ints:$contract_dims_rhs),
    "verify_dot_general(op)">;
