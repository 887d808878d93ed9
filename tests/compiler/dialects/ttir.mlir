// RUN: not tensim-opt %s 2>&1 | FileCheck %s

// Every invalid op is reported in one run.
func.func @invalid(
    %x: tensor<4x8xf32>,
    %y: tensor<5x8xf32>,
    %image: tensor<1x8x8x4xf32>,
    %w: tensor<16x3x3x3xf32>,
    %cache: tensor<2x4x64x32xf32>,
    %ids: tensor<3xi32>
) -> tensor<4x8xf32> {
  // CHECK: ttir.mlir:[[@LINE+1]]: 'ttir.add' op cannot broadcast 4x8 with 5x8
  %0 = "ttir.add"(%x, %y) : (tensor<4x8xf32>, tensor<5x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.matmul' op cannot multiply 4x8 by 5x8
  %1 = "ttir.matmul"(%x, %y) : (tensor<4x8xf32>, tensor<5x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.reshape' op cannot make 5x8 from 4x8
  %2 = "ttir.reshape"(%x) : (tensor<4x8xf32>) -> tensor<5x8xf32>
  // CHECK: 'ttir.reshape' op needs shape to be a list of integers that agrees with its result, 8x4
  %3 = "ttir.reshape"(%x) <{shape = [2 : i32, 16 : i32]}> : (tensor<4x8xf32>) -> tensor<8x4xf32>
  // CHECK: 'ttir.permute' op must name each dimension of 4x8 once
  %4 = "ttir.permute"(%x) <{permutation = array<i64: 0, 7>}> : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.permute' op attribute 'permutation' failed to satisfy constraint: a list of integers
  %5 = "ttir.permute"(%x) <{permutation = "backwards"}> : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.softmax' op requires attribute 'dimension'
  %6 = "ttir.softmax"(%x) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.concat' op names dimension 2, but its input is 4x8
  %7 = "ttir.concat"(%x, %y) <{dim = 2 : si32}> : (tensor<4x8xf32>, tensor<5x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.sum' op needs a result of shape 4, but it is 4x8
  %8 = "ttir.sum"(%x) <{dim_arg = [1 : i32], keep_dim = false}> : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.slice_static' op needs a begin, an end and a step other than 0
  %9 = "ttir.slice_static"(%x) <{begins = [0, 0], ends = [4, 8], step = [1, 0]}> : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.conv2d' op cannot apply weights of 16x3x3x3 to 4 channels in 1 groups
  %10 = "ttir.conv2d"(%image, %w) : (tensor<1x8x8x4xf32>, tensor<16x3x3x3xf32>) -> tensor<1x8x8x4xf32>
  // CHECK: 'ttir.max_pool2d' op needs a stride from 1 to
  %11 = "ttir.max_pool2d"(%image) <{kernel = 2 : i32, stride = 0 : i32}> : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  // CHECK: 'ttir.max_pool2d' op has a window of 9 over only 8 padded pixels
  %12 = "ttir.max_pool2d"(%image) <{kernel = 9 : i32}> : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  // CHECK: 'ttir.layer_norm' op needs an input, then a weight and a bias as operandSegmentSizes says
  %13 = "ttir.layer_norm"(%x) <{normalized_shape = array<i64: 8>, operandSegmentSizes = array<i32: 1, 1, 1>}>
      : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.fill_cache' op cannot write 1x8x8x4 into a cache of 2x4x64x32
  "ttir.fill_cache"(%cache, %image) : (tensor<2x4x64x32xf32>, tensor<1x8x8x4xf32>) -> ()
  // CHECK: 'ttir.gather' op has dimension numbers that do not fit an operand of 4x8
  %14 = "ttir.gather"(%x, %ids) <{offset_dims = array<i64: 5>, collapsed_slice_dims = array<i64: 0>, operand_batching_dims = array<i64>, start_indices_batching_dims = array<i64>, start_index_map = array<i64: 0>, index_vector_dim = 1, slice_sizes = array<i64: 1, 8>}>
      : (tensor<4x8xf32>, tensor<3xi32>) -> tensor<3x8xf32>
  // CHECK: 'ttir.exp' op requires a single operand
  %15 = "ttir.exp"(%x, %y) : (tensor<4x8xf32>, tensor<5x8xf32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.index_tensor' op needs dims to name a dimension of 4x8 for each tensor of indices
  %16 = "ttir.index_tensor"(%x, %ids) {dims = [2]} : (tensor<4x8xf32>, tensor<3xi32>) -> tensor<4x3xf32>
  // CHECK: 'ttir.index_tensor' op needs from_end to list some of its dims
  %17 = "ttir.index_tensor"(%x, %ids) {dims = [1], from_end = [0]} : (tensor<4x8xf32>, tensor<3xi32>) -> tensor<4x3xf32>
  // CHECK: 'ttir.index_put' op cannot spread values of 5x8 over the 3x8 elements that its indices select
  %18 = "ttir.index_put"(%x, %y, %ids) {dims = [0]} : (tensor<4x8xf32>, tensor<5x8xf32>, tensor<3xi32>) -> tensor<4x8xf32>
  // CHECK: 'ttir.index_put' op needs reduce to be sum, prod, max or min
  %19 = "ttir.index_put"(%x, %ids, %ids) {dims = [1], reduce = "mean"}
      : (tensor<4x8xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<4x8xf32>
  return %x : tensor<4x8xf32>
}
