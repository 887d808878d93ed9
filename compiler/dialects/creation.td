// Ops that make a tensor from nothing. TTNN fills these on the host and uploads them.

multiclass Creation<string ttir, string ttnn, dag attributes> {
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, attributes>;
  def Plan_#NAME#Op : PlanHostOp<ttnn, attributes>;
}

// The value keeps the file's element type, which may be wider than the result's. It is converted on upload.
let check = "verify_constant(op, getValue())" in
defm Constant : Creation<"constant", "from_torch", (ins ElementsAttr:$value)>;

let check = "success()", split = "rule.aligned({}, true)" in
defm Full : Creation<"full", "full", (ins Real:$fill_value)>;

let check = "verify_arange(op, getStart(), getEnd(), getStep(), getArangeDimension())",
    split = "rule.aligned(getArangeDimension())" in
defm Arange : Creation<"arange", "arange", (ins Int:$start, Int:$end, IntOr<1>:$step, IntOr<0>:$arange_dimension)>;

// Takes any type, so that the importer can say what is wrong with it.
def TTIR_EmptyOp : TTIROp<"empty", (ins), [Pure], (outs AnyType:$result)> {
  let check = "success()";
  let assemblyFormat = "`(` `)` attr-dict `:` type($result)";
}
