// Convolution, pooling and upsampling.

// A list has one entry for all axes, or one for each. Padding may also be top, left, bottom, right.
defvar Sliding = (ins OptionalAttr<Ints>:$stride, OptionalAttr<Ints>:$dilation, OptionalAttr<Ints>:$padding);
defvar Convolved = (ins Tensor:$input, Tensor:$weight, Optional<Tensor>:$bias);
defvar ImageDims = (ins IntOr<0>:$batch_dim, IntOr<1>:$height_dim, IntOr<2>:$width_dim, IntOr<3>:$channel_dim);

class TTIRConvOp<string mnemonic, dag attributes>
    : TTIROp<mnemonic, !con(Convolved, attributes), "describe_convolution(op)">;

def TTIR_Conv1dOp : TTIRConvOp<"conv1d",
    !con(Sliding, (ins IntOr<1>:$groups, IntOr<0>:$batch_dim, IntOr<1>:$length_dim, IntOr<2>:$channel_dim))>;
def TTIR_Conv2dOp : TTIRConvOp<"conv2d", !con(Sliding, ImageDims, (ins IntOr<1>:$groups))>;
// The importer writes it as a sum of convolutions over two dimensions. The padding_mode is zeros or replicate.
def TTIR_Conv3dOp : TTIRConvOp<"conv3d",
    !con(Sliding, (ins IntOr<1>:$groups, IntOr<0>:$batch_dim, IntOr<1>:$depth_dim, IntOr<2>:$height_dim,
                       IntOr<3>:$width_dim, IntOr<4>:$channel_dim, DefaultValuedStrAttr<StrAttr, "zeros">:$padding_mode))>;
def TTIR_ConvTranspose2dOp : TTIRConvOp<"conv_transpose2d",
    !con(Sliding, ImageDims, (ins IntOr<1>:$groups, OptionalAttr<Ints>:$output_padding))>;
// StableHLO's convolution. The orders give the places of N, spatial..., C, and of a weight's O, I, spatial...
def TTIR_ConvolutionOp : TTIRConvOp<"convolution",
    (ins Ints:$input_order, Ints:$weight_order, Ints:$output_order, Ints:$window_strides, Ints:$padding,
         Ints:$input_dilation, Ints:$weight_dilation, OptionalAttr<DenseBoolArrayAttr>:$window_reversal,
         IntOr<1>:$feature_group_count, IntOr<1>:$batch_group_count)>;

defvar Pooled = !con((ins Tensor:$input, Ints:$kernel, BoolOr<"false">:$ceil_mode), Sliding);
def TTIR_MaxPool2dOp : TTIROp<"max_pool2d", Pooled, "describe_pool(op)">;
def TTIR_AvgPool2dOp : TTIROp<"avg_pool2d", !con(Pooled, (ins BoolOr<"true">:$count_include_pad)),
                              "describe_pool(op)">;
// StableHLO's reduce_window. The method is Max, Average or Sum.
def TTIR_PoolingOp : TTIROp<"pooling",
    (ins Tensor:$input, StrAttr:$pooling_method, Ints:$window_dimensions, Ints:$window_strides, Ints:$base_dilations,
         Ints:$window_dilations, Ints:$padding),
    "describe_pool(op)">;
def TTIR_GlobalAvgPool2dOp : TTIROp<"global_avg_pool2d", (ins Tensor:$input), "verify_global_pool(op)">;

defm Upsample : OpPair<"upsample2d", "upsample",
                      (ins Tensor:$input, Ints:$scale_factor, DefaultValuedStrAttr<StrAttr, "nearest">:$mode),
                      "verify_upsample(op, getScaleFactor(), getMode())", "upsample_call(op)">;

// In TTNN an image is [1, 1, N*H*W, C]. A transposed convolution's axes describe its zero-stuffed input.
defvar Window = (ins Int:$batch_size, TTNN_WindowAxisAttr:$height, TTNN_WindowAxisAttr:$width);

class TTNNConvOp<string mnemonic, dag attributes = (ins)>
    : TTNNOp<mnemonic, !con(Convolved, Window, (ins Int:$groups), attributes, Computes),
             "verify_flat_window(op, window_of(op))",
             "call_of(op, kernels::Conv2d{window_of(op), getGroups()})">;
def TTNN_Conv2dOp : TTNNConvOp<"conv2d">;
def TTNN_ConvTranspose2dOp : TTNNConvOp<"conv_transpose2d", (ins Ints:$stride)>;

class TTNNPoolOp<string mnemonic, dag attributes, string params>
    : TTNNOp<mnemonic, !con((ins Tensor:$input), Window, attributes), "verify_flat_window(op, window_of(op))",
             "call_of(op, kernels::Pool2d{window_of(op)" # params # "})">;
def TTNN_MaxPool2dOp : TTNNPoolOp<"max_pool2d", (ins), "">;
// `overhang` is the part of the far padding that ceil_mode added, which no average counts.
def TTNN_AvgPool2dOp : TTNNPoolOp<"avg_pool2d", (ins BoolAttr:$count_include_pad, OptionalAttr<Ints>:$overhang),
                                  ", true, false, getCountIncludePad()">;

// From [O, I / groups, H, W], or for a transposed convolution [I, O / groups, H, W], to a matrix.
// The host first multiplies each output channel by its `scale`.
def TTNN_PrepareConvWeightsOp : TTNNHostOp<"prepare_conv_weights", 
    (ins Tensor:$weight, Optional<Tensor>:$scale, Int:$groups),
                                           "verify_prepared_weights(op)">;
def TTNN_PrepareConvTranspose2dWeightsOp : TTNNHostOp<"prepare_conv_transpose2d_weights",
    (ins Tensor:$weight, Optional<Tensor>:$scale, Int:$groups, BoolAttr:$mirror_kernel), "verify_prepared_weights(op)">;
