// A copy to the memory that the result's type names.

let kind = "ToMemory", check = "verify_same_shape(op)" in
def Plan_ToMemoryOp : PlanOp<"to_memory_config", (ins Tensor:$input)>;
