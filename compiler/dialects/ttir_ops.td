// The TTIR ops that have no TTNN call of their own: the importer or a pass writes each in terms of others.
// An op that has one is in its folder under kernels/.

include "base.td"
include "creation.td"

// Elementwise. decompose-functions spells these out.

let check = "verify_same_shape(op)" in
def TTIR_SeluOp : TTIROp<"selu",
    (ins Tensor:$input, RealOr<"1.0507009873554805">:$scale, RealOr<"1.6732632423543772">:$alpha), Pointwise>;

let shape = "kernels::joint_shape(operand_shapes(op))" in {
  def TTIR_FloorDivideOp : TTIROp<"floor_divide", (ins Tensor:$lhs, Tensor:$rhs), Pointwise>;
  def TTIR_HypotOp : TTIROp<"hypot", (ins Tensor:$lhs, Tensor:$rhs), Pointwise>;
  def TTIR_ClampTensorOp : TTIROp<"clamp_tensor", (ins Tensor:$input, Tensor:$min, Tensor:$max), Pointwise>;
}

// Products and reductions.

let check = "verify_dot_general(op)", split = "spmd::split_dot_general(op, rule)" in
def TTIR_DotGeneralOp : TTIROp<"dot_general",
    (ins Tensor:$lhs, Tensor:$rhs, Ints:$batch_dims_lhs, Ints:$contract_dims_lhs, Ints:$batch_dims_rhs,
         Ints:$contract_dims_rhs)>;

let check = "verify_reduction(op, getDimArg(), getKeepDim())", split = "rule.reduce(getDimArg(), getKeepDim(), false)" in {
  def TTIR_ReduceAndOp : TTIROp<"reduce_and", Reduced>;
  def TTIR_ReduceOrOp : TTIROp<"reduce_or", Reduced>;
}

// A mixture of experts, which lower-experts rewrites. `chosen` is [tokens, k], and `weights` [experts, K, N]. `ids` is
// [experts, 1, 1] and counts up from 0, so on a mesh it tells each chip which experts it has.

// [tokens, K] to [experts, tokens, N], plus the expert's row of `bias`. Only the rows that were chosen are defined.
let check = "experts::verify(op)", split = "experts::split(op, rule)" in {
  def TTIR_ExpertMatmulOp : TTIROp<"expert_matmul",
      (ins Tensor:$input, Tensor:$weights, Tensor:$chosen, Tensor:$ids, Optional<Tensor>:$bias)>;

  // [experts, tokens, K] or [tokens, K] to [tokens, N]: the sum of each token's products, by its `scores` [tokens, k].
  // `experts` and `depth` are the weights' first two sizes on all chips together.
  def TTIR_ExpertSumOp : TTIROp<"expert_sum",
      (ins Tensor:$input, Tensor:$weights, Tensor:$chosen, Tensor:$ids, Tensor:$scores, Optional<Tensor>:$bias,
           Int:$experts, Int:$depth)>;
}

// Shapes.

// Between any types of one width, with the bits kept. The importer writes it in terms of ttir.bitcast.
let check = "verify_bitcast_convert(op)" in
def TTIR_BitcastConvertOp : TTIROp<"bitcast_convert", (ins Tensor:$input)>;

let check = "verify_slice_dynamic(op)" in
def TTIR_SliceDynamicOp : TTIROp<"slice_dynamic",
    (ins Tensor:$input, Tensor:$begins, Tensor:$ends, OptionalAttr<Ints>:$step)>;

let split = "rule.aligned(getDim())" in {
  let check = "verify_index(op)" in
  def TTIR_IndexOp : TTIROp<"index", (ins Tensor:$input, Int:$dim, Int:$begin, Int:$end, IntOr<1>:$step)>;

  // Runs of `length` elements, one every `stride`. A stride of 0 takes a single run.
  let check = "verify_index_select(op)" in
  def TTIR_IndexSelectOp : TTIROp<"index_select",
      (ins Tensor:$input, Int:$dim, Int:$begin, Int:$length, IntOr<0>:$stride)>;

  let check = "verify_repeat_interleave(op)" in
  def TTIR_RepeatInterleaveOp : TTIROp<"repeat_interleave", (ins Tensor:$input, Int:$repeats, Int:$dim)>;
}

let check = "verify_transpose(op)", split = "spmd::split_transpose(op, rule)" in
def TTIR_TransposeOp : TTIROp<"transpose", (ins Tensor:$input, Int:$dim0, Int:$dim1)>;

let check = "verify_reverse(op)", split = "rule.aligned(getDimensions())" in
def TTIR_ReverseOp : TTIROp<"reverse", (ins Tensor:$input, Ints:$dimensions)>;

// Indexing.

// StableHLO's gather and scatter. Both use the names of gather's dimension numbers.
defvar DimensionNumbers = (ins Ints:$offset_dims, Ints:$collapsed_slice_dims, Ints:$operand_batching_dims,
                               Ints:$start_indices_batching_dims, Ints:$start_index_map, Int:$index_vector_dim);
let check = "describe_slices(op)" in {
  let split = "spmd::split_gather(op, rule)" in
  def TTIR_GatherOp : TTIROp<"gather", !con((ins Tensor:$input, Tensor:$indices, Ints:$slice_sizes), DimensionNumbers)>;
  def TTIR_ScatterSlicesOp : TTIROp<"scatter_slices",
      !con((ins Tensor:$input, Tensor:$indices, Tensor:$updates, OptionalAttr<StrAttr>:$reduce), DimensionNumbers)>;
}

// NumPy's and PyTorch's x[i, :, j], with a tensor of indices for each of `dims`. Along those in `from_end`, a negative
// index counts from the end. wrap_indices does just that. The importer writes all three out.
defvar IndexList = (ins Variadic<Tensor>:$indices, Ints:$dims, OptionalAttr<Ints>:$from_end);
let check = "describe_indexing(op)" in {
  def TTIR_IndexTensorOp : TTIROp<"index_tensor", !con((ins Tensor:$input), IndexList)>;
  def TTIR_IndexPutOp : TTIROp<"index_put",
      !con((ins Tensor:$input, Tensor:$values), IndexList, (ins OptionalAttr<StrAttr>:$reduce))>;
}
let check = "verify_same_shape(op)" in
def TTIR_WrapIndicesOp : TTIROp<"wrap_indices", (ins Tensor:$input, Int:$size)>;

// Convolutions and pools.

// A list has one entry for all axes, or one for each. Padding may also be top, left, bottom, right.
defvar Sliding = (ins OptionalAttr<Ints>:$stride, OptionalAttr<Ints>:$dilation, OptionalAttr<Ints>:$padding);
defvar ImageDims = (ins IntOr<0>:$batch_dim, IntOr<1>:$height_dim, IntOr<2>:$width_dim, IntOr<3>:$channel_dim);

class TTIRConvOp<string mnemonic, dag attributes> : TTIROp<mnemonic, !con(Convolved, attributes)> {
  let check = "describe_convolution(op)";
}

let split = "spmd::split_convolution(*describe_convolution(op), rule)" in {
  def TTIR_Conv1dOp : TTIRConvOp<"conv1d",
      !con(Sliding, (ins IntOr<1>:$groups, IntOr<0>:$batch_dim, IntOr<1>:$length_dim, IntOr<2>:$channel_dim))>;
  def TTIR_Conv2dOp : TTIRConvOp<"conv2d", !con(Sliding, ImageDims, (ins IntOr<1>:$groups))>;
  def TTIR_ConvTranspose2dOp : TTIRConvOp<"conv_transpose2d",
      !con(Sliding, ImageDims, (ins IntOr<1>:$groups, OptionalAttr<Ints>:$output_padding))>;
  // StableHLO's convolution. The orders give the places of N, spatial..., C, and of a weight's O, I, spatial...
  def TTIR_ConvolutionOp : TTIRConvOp<"convolution",
      (ins Ints:$input_order, Ints:$weight_order, Ints:$output_order, Ints:$window_strides, Ints:$padding,
           Ints:$input_dilation, Ints:$weight_dilation, OptionalAttr<DenseBoolArrayAttr>:$window_reversal,
           IntOr<1>:$feature_group_count, IntOr<1>:$batch_group_count)>;
}
// The importer writes it as a sum of convolutions over two dimensions. The padding_mode is zeros or replicate.
def TTIR_Conv3dOp : TTIRConvOp<"conv3d",
    !con(Sliding, (ins IntOr<1>:$groups, IntOr<0>:$batch_dim, IntOr<1>:$depth_dim, IntOr<2>:$height_dim,
                       IntOr<3>:$width_dim, IntOr<4>:$channel_dim, DefaultValuedStrAttr<StrAttr, "zeros">:$padding_mode))>;

defvar Pooled = !con((ins Tensor:$input, Ints:$kernel, BoolOr<"false">:$ceil_mode), Sliding);
let check = "describe_pool(op)", split = "spmd::split_pool(*describe_pool(op), rule)" in {
  def TTIR_MaxPool2dOp : TTIROp<"max_pool2d", Pooled>;
  def TTIR_AvgPool2dOp : TTIROp<"avg_pool2d", !con(Pooled, (ins BoolOr<"true">:$count_include_pad))>;
  // StableHLO's reduce_window. The method is Max, Average or Sum.
  def TTIR_PoolingOp : TTIROp<"pooling",
      (ins Tensor:$input, StrAttr:$pooling_method, Ints:$window_dimensions, Ints:$window_strides, Ints:$base_dilations,
           Ints:$window_dilations, Ints:$padding)>;
}
let check = "verify_global_pool(op)", split = "rule.by_batch()" in
def TTIR_GlobalAvgPool2dOp : TTIROp<"global_avg_pool2d", (ins Tensor:$input)>;

// Meshes. The op's function has the mesh: see mesh.h.

// Its rows are split between the chips. The residual is added first.
let check = "verify_distributed_norm(op)" in
def TTIR_DistributedRmsNormOp : TTIROp<"distributed_rms_norm",
    (ins Tensor:$input, Optional<Tensor>:$weight, Optional<Tensor>:$residual, Int:$cluster_axis,
         RealOr<"1e-5">:$epsilon), Segmented>;

// These three take a sharding: for each axis of the mesh, the dimension that it splits or -1.
defvar Sharded = (ins Tensor:$input, Ints:$sharding);
let check = "verify_constraint(op, getSharding())" in
def TTIR_ShardingConstraintOp : TTIROp<"sharding_constraint", Sharded>;
// Between a whole tensor and each chip's part of it, on which the ops in between work.
let check = "verify_parts(op, getInput(), getResult(), getSharding())" in
def TTIR_ToLocalOp : TTIROp<"to_local", Sharded>;
let check = "verify_parts(op, getResult(), getInput(), getSharding())" in
def TTIR_ToGlobalOp : TTIROp<"to_global", Sharded>;
