// RUN: tensim-opt --dtype bf16 --convert-to-bfloat16 %s | FileCheck %s
// RUN: tensim-opt --convert-to-bfloat16 %s | FileCheck %s --check-prefix=UNASKED
// UNASKED-NOT: bf16

// CHECK-LABEL: @layers(%arg0: tensor<4x8xbf16>, %arg1: tensor<8x8xbf16>) -> tensor<4x8xbf16>
// CHECK-NOT: f32
// CHECK: return
func.func @layers(%x: tensor<4x8xf32>, %w: tensor<8x8xf64>) -> tensor<4x8xf32> {
  %v = "ttir.typecast"(%w) : (tensor<8x8xf64>) -> tensor<8x8xf32>
  %y = "ttir.matmul"(%x, %v) : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @angles(%arg0: tensor<4x1xi32>, %arg1: tensor<1x8xf32>, %arg2: tensor<4x8xbf16>) -> tensor<4x8xbf16>
// CHECK: "ttir.matmul"{{.*}} -> tensor<4x8xf32>
// CHECK: "ttir.cos"{{.*}} -> tensor<4x8xf32>
// CHECK: "ttir.multiply"{{.*}} (tensor<4x8xbf16>, tensor<4x8xbf16>) -> tensor<4x8xbf16>
func.func @angles(%positions: tensor<4x1xi32>, %frequencies: tensor<1x8xf32>, %x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %p = "ttir.typecast"(%positions) : (tensor<4x1xi32>) -> tensor<4x1xf32>
  %angles = "ttir.matmul"(%p, %frequencies) : (tensor<4x1xf32>, tensor<1x8xf32>) -> tensor<4x8xf32>
  %cos = "ttir.cos"(%angles) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %y = "ttir.multiply"(%x, %cos) : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// CHECK-LABEL: @after_a_layer(%arg0: tensor<4x8xbf16>, %arg1: tensor<8x8xbf16>)
// CHECK: "ttir.matmul"{{.*}} -> tensor<4x8xbf16>
// CHECK: "ttir.floor"{{.*}} -> tensor<4x8xf32>
func.func @after_a_layer(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
  %y = "ttir.matmul"(%x, %w) : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
  %z = "ttir.floor"(%y) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  return %z : tensor<4x8xf32>
}
