// Ops that rearrange elements. Where the result's type says everything, the op has no attribute that repeats it.

defm Reshape : OpPair<"reshape", "reshape", (ins Tensor:$input), "verify_reshape(op)",
                     "call_of(op, kernels::Reshape{})">;
defm Permute : OpPair<"permute", "permute", (ins Tensor:$input, Ints:$permutation),
                     "verify_permute(op, getPermutation())", "permute_call(op)">;
defm Concat : OpPair<"concat", "concat", (ins Variadic<Tensor>:$inputs, Int:$dim), "verify_concat(op, getDim())",
                    "call_of(op, kernels::Concat{input_axis(op, getDim())})">;
defm Repeat : OpPair<"repeat", "repeat", (ins Tensor:$input), "verify_repeat(op)", "call_of(op, kernels::Repeat{})">;
// Padding is a pair, before and after, for each dimension.
defm Pad : OpPair<"pad", "pad", (ins Tensor:$input, Ints:$padding, RealOr<"0.0">:$value),
                 "verify_pad(op, getPadding())", "pad_call(op)">;

// Between float32 and a 32-bit integer, with the bits kept.
defm Bitcast : OpPair<"bitcast", "bitcast", (ins Tensor:$input), "verify_bitcast(op)",
                     "unary_call(op, kernels::UnaryFunction::Typecast, {})">;
// The same between any types of one width. The importer writes it in terms of the one above.
def TTIR_BitcastConvertOp : TTIROp<"bitcast_convert", (ins Tensor:$input), "verify_bitcast_convert(op)">;

def TTIR_BroadcastOp : TTIRDirectOp<"broadcast", "repeat", (ins Tensor:$input), "verify_broadcast(op)">;

defvar SliceBounds = (ins Ints:$begins, Ints:$ends, Ints:$step);
def TTIR_SliceOp : TTIRDirectOp<"slice_static", "slice", !con((ins Tensor:$input), SliceBounds),
                              "verify_slice(op, getBegins(), getEnds(), getStep())">;
// With `bounds`, the begins and ends are read from those tensors, and the attributes stand in for them when timing.
def TTNN_SliceOp : TTNNOp<"slice", !con((ins Tensor:$input, Variadic<Tensor>:$bounds), SliceBounds),
                          "verify_slice(op, getBegins(), getEnds(), getStep())", "slice_call(op)">;

def TTIR_SliceDynamicOp : TTIROp<"slice_dynamic",
    (ins Tensor:$input, Tensor:$begins, Tensor:$ends, OptionalAttr<Ints>:$step), "verify_slice_dynamic(op)">;
def TTIR_IndexOp : TTIROp<"index", (ins Tensor:$input, Int:$dim, Int:$begin, Int:$end, IntOr<1>:$step),
                          "verify_index(op)">;
// Runs of `length` elements, one every `stride`. A stride of 0 takes a single run.
def TTIR_IndexSelectOp : TTIROp<"index_select",
    (ins Tensor:$input, Int:$dim, Int:$begin, Int:$length, IntOr<0>:$stride), "verify_index_select(op)">;
def TTIR_TransposeOp : TTIROp<"transpose", (ins Tensor:$input, Int:$dim0, Int:$dim1), "verify_transpose(op)">;
def TTIR_RepeatInterleaveOp : TTIROp<"repeat_interleave", (ins Tensor:$input, Int:$repeats, Int:$dim),
                                     "verify_repeat_interleave(op)">;
def TTIR_ReverseOp : TTIROp<"reverse", (ins Tensor:$input, Ints:$dimensions), "verify_reverse(op)">;

def TTNN_ToMemoryOp : TTNNOp<"to_memory_config", (ins Tensor:$input), "verify_same_shape(op)",
                             "call_of(op, kernels::ToMemory{})">;

// Between tiles and rows, as the two types say.
def TTNN_ToLayoutOp : TTNNOp<"to_layout", (ins Tensor:$input), "verify_same_shape(op)", "to_layout_call(op)">;
