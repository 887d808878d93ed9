// Frees its operand's memory, and takes the highest gap that then fits.

let kind = "Move", check = "verify_same_shape(op)" in
def Plan_MoveOp : PlanOp<"move", (ins Tensor:$input)>;
