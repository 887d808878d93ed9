// RUN: tensim-opt --flatten-windows --fuse-pool-padding --fuse-conv-padding %s | FileCheck %s

// CHECK-LABEL: @pool_padding_of_minus_infinity
// CHECK-NOT: ttir.pad
// CHECK: "plan.max_pool2d"{{.*}}(tensor<1x1x256x32xbf16>)
func.func @pool_padding_of_minus_infinity(%x: tensor<1x32x16x16xbf16>) -> tensor<1x8x8x32xbf16> {
  %padded = "ttir.pad"(%x) {padding = [0, 0, 0, 0, 1, 0, 1, 1], value = 0xFF800000 : f32}
      : (tensor<1x32x16x16xbf16>) -> tensor<1x32x17x18xbf16>
  %image = "ttir.permute"(%padded) {permutation = [0, 2, 3, 1]} : (tensor<1x32x17x18xbf16>) -> tensor<1x17x18x32xbf16>
  %y = "ttir.max_pool2d"(%image) {kernel = [3], stride = [2]} : (tensor<1x17x18x32xbf16>) -> tensor<1x8x8x32xbf16>
  return %y : tensor<1x8x8x32xbf16>
}

// CHECK-LABEL: @keeps_padding_of_zeros
// CHECK: ttir.pad
func.func @keeps_padding_of_zeros(%x: tensor<1x32x16x16xbf16>) -> tensor<1x8x8x32xbf16> {
  %padded = "ttir.pad"(%x) {padding = [0, 0, 0, 0, 1, 0, 1, 1], value = 0.0 : f32}
      : (tensor<1x32x16x16xbf16>) -> tensor<1x32x17x18xbf16>
  %image = "ttir.permute"(%padded) {permutation = [0, 2, 3, 1]} : (tensor<1x32x17x18xbf16>) -> tensor<1x17x18x32xbf16>
  %y = "ttir.max_pool2d"(%image) {kernel = [3], stride = [2]} : (tensor<1x17x18x32xbf16>) -> tensor<1x8x8x32xbf16>
  return %y : tensor<1x8x8x32xbf16>
}

// CHECK-LABEL: @conv_padding_after_the_image_only
// CHECK-NOT: ttir.pad
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x256x32xbf16>,
func.func @conv_padding_after_the_image_only(%x: tensor<1x16x16x32xbf16>, %w: tensor<32x32x3x3xbf16>) -> tensor<1x8x9x32xbf16> {
  %padded = "ttir.pad"(%x) {padding = [0, 0, 0, 1, 1, 2, 0, 0], value = 0.0 : f32}
      : (tensor<1x16x16x32xbf16>) -> tensor<1x17x19x32xbf16>
  %y = "ttir.conv2d"(%padded, %w) {stride = [2], padding = [0], dilation = [1], groups = 1}
      : (tensor<1x17x19x32xbf16>, tensor<32x32x3x3xbf16>) -> tensor<1x8x9x32xbf16>
  return %y : tensor<1x8x9x32xbf16>
}

// CHECK-LABEL: @keeps_padding_of_ones
// CHECK: ttir.pad
func.func @keeps_padding_of_ones(%x: tensor<1x16x16x32xbf16>, %w: tensor<32x32x3x3xbf16>) -> tensor<1x8x9x32xbf16> {
  %padded = "ttir.pad"(%x) {padding = [0, 0, 0, 1, 1, 2, 0, 0], value = 1.0 : f32}
      : (tensor<1x16x16x32xbf16>) -> tensor<1x17x19x32xbf16>
  %y = "ttir.conv2d"(%padded, %w) {stride = [2], padding = [0], dilation = [1], groups = 1}
      : (tensor<1x17x19x32xbf16>, tensor<32x32x3x3xbf16>) -> tensor<1x8x9x32xbf16>
  return %y : tensor<1x8x9x32xbf16>
}
