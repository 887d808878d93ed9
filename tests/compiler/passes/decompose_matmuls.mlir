// RUN: tensim-opt --decompose-matmuls %s | FileCheck %s

// CHECK-LABEL: @any_dimension_order
// CHECK: "ttir.permute"(%arg0) <{permutation = array<i64: 1, 3, 0, 2>}>
// CHECK: "ttir.permute"(%arg1) <{permutation = array<i64: 2, 3, 1, 0>}>
// CHECK: "ttir.matmul"{{.*}} (tensor<3x7x10xf32>, tensor<3x10x11xf32>) -> tensor<3x7x11xf32>
func.func @any_dimension_order(%a: tensor<2x3x5x7xf32>, %b: tensor<11x5x3x2xf32>) -> tensor<3x7x11xf32> {
  %c = "ttir.dot_general"(%a, %b) <{batch_dims_lhs = array<i64: 1>, batch_dims_rhs = array<i64: 2>, contract_dims_lhs = array<i64: 0, 2>, contract_dims_rhs = array<i64: 3, 1>}>
      : (tensor<2x3x5x7xf32>, tensor<11x5x3x2xf32>) -> tensor<3x7x11xf32>
  return %c : tensor<3x7x11xf32>
}

// CHECK-LABEL: @transposed_weight
// CHECK: %[[WEIGHT:.*]] = "ttir.permute"(%arg1)
// CHECK: "ttir.linear"(%arg0, %[[WEIGHT]], %arg2) <{transpose_a = false, transpose_b = false}>
func.func @transposed_weight(%x: tensor<4x8xf32>, %w: tensor<16x8xf32>, %bias: tensor<16xf32>) -> tensor<4x16xf32> {
  %y = "ttir.linear"(%x, %w, %bias) <{transpose_b = true}>
      : (tensor<4x8xf32>, tensor<16x8xf32>, tensor<16xf32>) -> tensor<4x16xf32>
  return %y : tensor<4x16xf32>
}

// CHECK-LABEL: @bias_that_is_not_a_row
// CHECK: "ttir.matmul"
// CHECK: "ttir.add"
func.func @bias_that_is_not_a_row(
    %x: tensor<4x8xf32>, %w: tensor<8x16xf32>, %bias: tensor<4x16xf32>
) -> tensor<4x16xf32> {
  %y = "ttir.linear"(%x, %w, %bias) : (tensor<4x8xf32>, tensor<8x16xf32>, tensor<4x16xf32>) -> tensor<4x16xf32>
  return %y : tensor<4x16xf32>
}

// CHECK-LABEL: @vectors_and_crossed_batches
// CHECK: "ttir.matmul"{{.*}} (tensor<2x1x4x8xf32>, tensor<8x1xf32>)
// CHECK: "ttir.matmul"{{.*}} (tensor<2x3x4x8xf32>, tensor<2x3x8x5xf32>)
func.func @vectors_and_crossed_batches(
    %a: tensor<2x1x4x8xf32>, %vector: tensor<8xf32>, %b: tensor<3x8x5xf32>
) -> (tensor<2x1x4xf32>, tensor<2x3x4x5xf32>) {
  %c = "ttir.matmul"(%a, %vector) : (tensor<2x1x4x8xf32>, tensor<8xf32>) -> tensor<2x1x4xf32>
  %d = "ttir.matmul"(%a, %b) : (tensor<2x1x4x8xf32>, tensor<3x8x5xf32>) -> tensor<2x3x4x5xf32>
  return %c, %d : tensor<2x1x4xf32>, tensor<2x3x4x5xf32>
}
