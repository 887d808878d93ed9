// A sender and then a receiver, for each pair. A chip that is sent nothing gets zeros.

let kind = "PointToPoint", check = "verify_pairs(op, getSourceTargetPairs())", call = "point_to_point_call(op)" in
defm CollectivePermute : OpPair<"collective_permute", "point_to_point", (ins Tensor:$input, Ints:$source_target_pairs)>;
