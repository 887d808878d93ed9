// RUN: tensim-opt --flatten-windows --fuse-pool-padding %s | FileCheck %s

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
