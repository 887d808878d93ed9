// Between tiles and rows, as the two types say. So it is also the op of an untilize.

let kind = "Tilize", check = "verify_same_shape(op)", call = "to_layout_call(op)" in
def Plan_ToLayoutOp : PlanOp<"to_layout", (ins Tensor:$input)>;
