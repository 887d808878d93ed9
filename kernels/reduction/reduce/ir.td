// Sums, means, extremes and products.

// A row's name is also that of its ReduceFunction. `sums` says whether the chips' results add up to the whole.
multiclass Reduction<string mnemonic, string sums = "false"> {
  let kind = "Reduce", shape = "kernels::reduced_shape(shape_of(getInput()), getDimArg(), getKeepDim())",
      check = "verify_reduction(op, getDimArg(), getKeepDim())",
      call = "reduce_call(op, kernels::ReduceFunction::" # NAME # ", getDimArg())",
      split = "rule.reduce(getDimArg(), getKeepDim(), " # sums # ")" in
  defm "" : OpPair<mnemonic, mnemonic, Reduced, Computes>;
}

defm Sum : Reduction<"sum", "!element_of(op).isInteger(1)">;
defm Mean : Reduction<"mean", "!element_of(op).isInteger()">;
defm Max : Reduction<"max">;
defm Min : Reduction<"min">;
defm Product : Reduction<"prod">;
