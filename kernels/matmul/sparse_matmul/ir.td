// The products that a mask picks. An `nnz` of 0 says, as no `nnz` does, that only the mask knows how many they are.
// `assumed_nnz` is then how many to time. With `indices`, the products are those that it lists.

let kind = "SparseMatmul", shape = "sparse_matmul_shape(op)", call = "sparse_matmul_call(op)",
    split = "split_sparse_matmul(op, rule)", legalize = "with_16_bit_choices(op, graph)", takes_rows = "place >= 2" in
defm SparseMatmul : OpPair<"sparse_matmul", "sparse_matmul",
                           (ins Tensor:$a, Tensor:$b, Tensor:$sparsity, Optional<Tensor>:$indices,
                                BoolOr<"false">:$is_input_a_sparse, BoolOr<"true">:$is_input_b_sparse,
                                OptionalAttr<Int>:$nnz, OptionalAttr<Int>:$assumed_nnz),
                           MatmulSettings>;
