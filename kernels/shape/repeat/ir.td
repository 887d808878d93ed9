// Repeats to the result's type. A broadcast repeats only dimensions of size 1.

let kind = "Repeat", split = "rule.aligned({}, true)" in {
  let check = "verify_repeat(op)" in
  defm Repeat : OpPair<"repeat", "repeat", (ins Tensor:$input)>;

  let check = "verify_broadcast(op)" in
  def TTIR_BroadcastOp : TTIRDirectOp<"broadcast", "repeat", (ins Tensor:$input)>;
}
