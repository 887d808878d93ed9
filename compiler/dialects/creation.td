// Ops that make a tensor from nothing. TTNN fills these on the host and uploads them.

multiclass Creation<string ttir, string ttnn, dag attributes, string check> {
  def TTIR_#NAME#Op : TTIRDirectOp<ttir, ttnn, attributes, check>;
  def TTNN_#NAME#Op : TTNNHostOp<ttnn, attributes, check>;
}

// The value keeps the file's element type, which may be wider than the result's. It is converted on upload.
defm Constant : Creation<"constant", "from_torch", (ins ElementsAttr:$value), "verify_constant(op, getValue())">;
defm Full : Creation<"full", "full", (ins Real:$fill_value), "mlir::success()">;
defm Arange : Creation<"arange", "arange", (ins Int:$start, Int:$end, IntOr<1>:$step, IntOr<0>:$arange_dimension),
                       "verify_arange(op, getStart(), getEnd(), getStep(), getArangeDimension())">;

// Takes any type, so that the importer can say what is wrong with it.
def TTIR_EmptyOp : TTIROp<"empty", (ins), "mlir::success()", [Pure], (outs AnyType:$result)> {
  let assemblyFormat = "`(` `)` attr-dict `:` type($result)";
}
