// Top-k and sort.

defvar ValuesAndIndices = (outs Tensor:$values, Tensor:$indices);

let kind = "TopK", check = "verify_values_and_indices(op)", split = "rule.aligned(getDim())",
    legalize = "give_sort_indices(op, graph)" in {
  let shape = "kernels::top_k_shape(shape_of(getInput()), getDim(), getK())",
      call = "top_k_call(op, getDim(), getLargest())" in
  defm TopK : OpPair<"topk", "topk", (ins Tensor:$input, Int:$k, IntOr<-1>:$dim, BoolOr<"true">:$largest), (ins),
                     [Pure], ValuesAndIndices>;

  let shape = "kernels::top_k_shape(shape_of(getInput()), getDim(), std::nullopt)",
      call = "top_k_call(op, getDim(), getDescending())" in
  defm Sort : OpPair<"sort", "sort", (ins Tensor:$input, IntOr<-1>:$dim, BoolOr<"false">:$descending), (ins), [Pure],
                     ValuesAndIndices>;
}
