// Reshapes to the result's type.

let kind = "Reshape", check = "verify_reshape(op)", split = "rule.reshape()" in
defm Reshape : OpPair<"reshape", "reshape", (ins Tensor:$input)>;
