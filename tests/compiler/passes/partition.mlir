// RUN: tensim-opt --device t3000 --partition %s | FileCheck %s

// The second weight has no mark, and follows its input. The bias is added once, after the sum.
// CHECK-LABEL: @column_then_row
// CHECK-SAME: %arg2: tensor<64x128xbf16> {ttir.sharding = array<i64: -1, 0>}
// CHECK: "ttir.matmul"{{.*}} -> tensor<32x64xbf16>
// CHECK-NEXT: "ttir.linear"(%{{.*}}, %arg2)
// CHECK-NEXT: "ttir.all_reduce"{{.*}}cluster_axis = 1
// CHECK: "ttir.add"
func.func @column_then_row(%x: tensor<32x128xbf16>, %up: tensor<128x256xbf16> {ttir.sharding = array<i64: -1, 1>},
                           %down: tensor<256x128xbf16>, %bias: tensor<128xbf16>) -> tensor<32x128xbf16>
    attributes {ttir.mesh = array<i64: 1, 4>} {
  %0 = "ttir.matmul"(%x, %up) : (tensor<32x128xbf16>, tensor<128x256xbf16>) -> tensor<32x256xbf16>
  %1 = "ttir.linear"(%0, %down, %bias) : (tensor<32x256xbf16>, tensor<256x128xbf16>, tensor<128xbf16>) -> tensor<32x128xbf16>
  return %1 : tensor<32x128xbf16>
}

// CHECK-LABEL: @softmax_needs_whole_rows
// CHECK: "ttir.all_gather"(%arg0) <{all_gather_dim = 1 : i64, cluster_axis = 1 : i64}> : (tensor<32x32xbf16>) -> tensor<32x128xbf16>
// CHECK-NEXT: "ttir.softmax"
func.func @softmax_needs_whole_rows(%x: tensor<64x128xbf16> {ttir.sharding = array<i64: 0, 1>}) -> tensor<64x128xbf16>
    attributes {ttir.mesh = array<i64: 2, 4>} {
  %0 = "ttir.softmax"(%x) <{dimension = 1}> : (tensor<64x128xbf16>) -> tensor<64x128xbf16>
  return %0 : tensor<64x128xbf16>
}

// CHECK-LABEL: @a_sum_that_is_wanted_split_is_scattered
// CHECK: "ttir.reduce_scatter"{{.*}} -> tensor<32x64xbf16>
// CHECK-NEXT: return
func.func @a_sum_that_is_wanted_split_is_scattered(%x: tensor<32x128xbf16> {ttir.sharding = array<i64: -1, 1>},
    %w: tensor<128x128xbf16>) -> (tensor<32x128xbf16> {ttir.sharding = array<i64: -1, 1>})
    attributes {ttir.mesh = array<i64: 1, 2>} {
  %0 = "ttir.matmul"(%x, %w) : (tensor<32x128xbf16>, tensor<128x128xbf16>) -> tensor<32x128xbf16>
  return %0 : tensor<32x128xbf16>
}
