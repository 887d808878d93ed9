// RUN: tensim-opt --decompose-windows %s | FileCheck %s

// A window of 2 by 3 takes one maximum down and two across.
// CHECK-LABEL: @pool
// CHECK-COUNT-3: "ttir.maximum"
// CHECK-NOT: "ttir.max
func.func @pool(%x: tensor<1x4x6x8xi32>) -> tensor<1x2x2x8xi32> {
  %y = "ttir.max_pool2d"(%x) <{kernel = array<i64: 2, 3>, stride = array<i64: 2, 3>}>
      : (tensor<1x4x6x8xi32>) -> tensor<1x2x2x8xi32>
  return %y : tensor<1x2x2x8xi32>
}

// CHECK-LABEL: @convolution
// CHECK: "ttir.matmul"{{.*}} : (tensor<1x4x72xi32>, tensor<1x72x5xi32>) -> tensor<1x4x5xi32>
func.func @convolution(%x: tensor<1x4x4x8xi32>, %w: tensor<5x8x3x3xi32>) -> tensor<1x2x2x5xi32> {
  %y = "ttir.conv2d"(%x, %w) : (tensor<1x4x4x8xi32>, tensor<5x8x3x3xi32>) -> tensor<1x2x2x5xi32>
  return %y : tensor<1x2x2x5xi32>
}
