// Upsampling.

let kind = "Upsample", shape = "kernels::upsampled_shape(shape_of(getInput()), getScaleFactor(), getMode())",
    call = "upsample_call(op)", split = "rule.by_batch()", gives_rows = "true", legalize = "shape_bilinear(op, graph)" in
defm Upsample : OpPair<"upsample2d", "upsample",
                       (ins Tensor:$input, Ints:$scale_factor, DefaultValuedStrAttr<StrAttr, "nearest">:$mode)>;
