// RUN: tensim-opt --decompose-integers %s | FileCheck %s

// CHECK-LABEL: @matmul
// CHECK: "ttir.multiply"{{.*}} : (tensor<1x3x2x1xi32>, tensor<1x3x1x4xi32>) -> tensor<1x3x2x4xi32>
// CHECK-NEXT: "ttir.sum"
func.func @matmul(%a: tensor<2x3xi32>, %b: tensor<3x4xi32>) -> tensor<2x4xi32> {
  %y = "ttir.matmul"(%a, %b) : (tensor<2x3xi32>, tensor<3x4xi32>) -> tensor<2x4xi32>
  return %y : tensor<2x4xi32>
}

// CHECK-LABEL: @sort
// CHECK-COUNT-2: "ttir.sort"{{.*}} : (tensor<2x8xf32>)
func.func @sort(%x: tensor<2x8xi32>) -> tensor<2x8xi32> {
  %values, %places = "ttir.sort"(%x) : (tensor<2x8xi32>) -> (tensor<2x8xi32>, tensor<2x8xi32>)
  return %values : tensor<2x8xi32>
}

// CHECK-LABEL: @rounding
// CHECK-NEXT: return %arg0
func.func @rounding(%x: tensor<8xi32>) -> tensor<8xi32> {
  %y = "ttir.trunc"(%x) : (tensor<8xi32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}
