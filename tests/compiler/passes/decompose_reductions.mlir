// RUN: tensim-opt --decompose-reductions %s | FileCheck %s

// CHECK-LABEL: @any_and_all
// CHECK: "ttir.max"(%arg0) <{dim_arg = array<i64: 1>, keep_dim = false}>
// CHECK: %[[TRUTH:.*]] = "ttir.typecast"(%arg1) {{.*}} -> tensor<4x8xi1>
// CHECK: "ttir.min"(%[[TRUTH]])
func.func @any_and_all(%a: tensor<4x8xi1>, %b: tensor<4x8xf32>) -> (tensor<4xi1>, tensor<1x1xi1>) {
  %any = "ttir.reduce_or"(%a) <{dim_arg = [1 : i32], keep_dim = false}> : (tensor<4x8xi1>) -> tensor<4xi1>
  %all = "ttir.reduce_and"(%b) <{keep_dim = true}> : (tensor<4x8xf32>) -> tensor<1x1xi1>
  return %any, %all : tensor<4xi1>, tensor<1x1xi1>
}

// CHECK-LABEL: @sum_of_one
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: return
func.func @sum_of_one(%x: tensor<4x1xf32>) -> tensor<4xf32> {
  %sum = "ttir.sum"(%x) <{dim_arg = [1 : i32], keep_dim = false}> : (tensor<4x1xf32>) -> tensor<4xf32>
  return %sum : tensor<4xf32>
}

// CHECK-LABEL: @argmax_of_two_dimensions
// CHECK: "ttir.permute"(%arg0) <{permutation = array<i64: 1, 0, 2>}>
// CHECK: "ttir.argmax"{{.*}} (tensor<3x10xf32>) -> tensor<3xi32>
func.func @argmax_of_two_dimensions(%x: tensor<2x3x5xf32>) -> tensor<3xi32> {
  %place = "ttir.argmax"(%x) <{dim_arg = [0 : i32, 2 : i32], keep_dim = false}> : (tensor<2x3x5xf32>) -> tensor<3xi32>
  return %place : tensor<3xi32>
}

// CHECK-LABEL: @global_pool
// CHECK: "ttir.mean"{{.*}} (tensor<2x1x49x64xbf16>) -> tensor<2x1x1x64xbf16>
func.func @global_pool(%x: tensor<2x7x7x64xbf16>) -> tensor<2x1x1x64xbf16> {
  %mean = "ttir.global_avg_pool2d"(%x) : (tensor<2x7x7x64xbf16>) -> tensor<2x1x1x64xbf16>
  return %mean : tensor<2x1x1x64xbf16>
}
