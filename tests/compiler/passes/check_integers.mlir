// RUN: not tensim-opt --convert-to-ttnn --check-integers %s 2>&1 | FileCheck %s

// CHECK: check_integers.mlir:5: ttnn.softmax on 4x8: in TTNN, this call takes no such integers (i32)
func.func @softmax(%x: tensor<4x8xi32>) -> tensor<4x8xi32> {
  %y = "ttir.softmax"(%x) <{dimension = 1}> : (tensor<4x8xi32>) -> tensor<4x8xi32>
  return %y : tensor<4x8xi32>
}
