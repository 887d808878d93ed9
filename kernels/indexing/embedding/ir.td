// Looks rows up in a table.

let kind = "Embedding", check = "verify_embedding(op)", split = "split_embedding(op, rule)", takes_rows = "true",
    legalize = "look_up_rows(op, graph)" in
defm Embedding : OpPair<"embedding", "embedding", (ins Tensor:$indices, Tensor:$table)>;
