// RUN: tensim-opt --fold-broadcasts %s | FileCheck %s

// CHECK-LABEL: @sinks_to_a_user_that_broadcasts
// CHECK-NEXT: "ttir.exp"(%arg1) : (tensor<1x8xf32>)
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<1x1x8xf32>
// CHECK-NEXT: "ttir.add"{{.*}} (tensor<2x3x8xf32>, tensor<1x1x8xf32>)
// CHECK-NEXT: return
func.func @sinks_to_a_user_that_broadcasts(%x: tensor<2x3x8xf32>, %row: tensor<1x8xf32>) -> tensor<2x3x8xf32> {
  %rows = "ttir.broadcast"(%row) <{broadcast_dimensions = array<i64: 6, 1>}> : (tensor<1x8xf32>) -> tensor<6x8xf32>
  %exp = "ttir.exp"(%rows) : (tensor<6x8xf32>) -> tensor<6x8xf32>
  %stacked = "ttir.reshape"(%exp) : (tensor<6x8xf32>) -> tensor<2x3x8xf32>
  %sum = "ttir.add"(%x, %stacked) : (tensor<2x3x8xf32>, tensor<2x3x8xf32>) -> tensor<2x3x8xf32>
  return %sum : tensor<2x3x8xf32>
}

// CHECK-LABEL: @splat_shrinks
// CHECK-NEXT: "ttir.full"{{.*}} -> tensor<1x1xf32>
func.func @splat_shrinks(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %ones = "ttir.ones"() <{shape = array<i32: 64, 64>}> : () -> tensor<64x64xf32>
  %y = "ttir.subtract"(%ones, %x) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

// CHECK-LABEL: @shared_matrix
// CHECK-NEXT: "ttir.matmul"(%arg0, %arg1)
func.func @shared_matrix(%x: tensor<4x8x16xf32>, %w: tensor<1x16x32xf32>) -> tensor<4x8x32xf32> {
  %each = "ttir.broadcast"(%w) : (tensor<1x16x32xf32>) -> tensor<4x16x32xf32>
  %y = "ttir.matmul"(%x, %each) : (tensor<4x8x16xf32>, tensor<4x16x32xf32>) -> tensor<4x8x32xf32>
  return %y : tensor<4x8x32xf32>
}

// CHECK-LABEL: @grouped_heads_must_be_copied
// CHECK-NEXT: "ttir.broadcast"(%arg0)
// CHECK-NEXT: "ttir.reshape"
func.func @grouped_heads_must_be_copied(%keys: tensor<2x1x64xf32>) -> tensor<8x64xf32> {
  %copies = "ttir.broadcast"(%keys) : (tensor<2x1x64xf32>) -> tensor<2x4x64xf32>
  %heads = "ttir.reshape"(%copies) : (tensor<2x4x64xf32>) -> tensor<8x64xf32>
  return %heads : tensor<8x64xf32>
}
