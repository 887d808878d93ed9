// RUN: tensim-opt %s | FileCheck %s

// x[:, i]: the rows move to their place as one dimension.
// CHECK-LABEL: @one_dimension
// CHECK-NEXT: "ttir.permute"(%arg0) <{permutation = array<i64: 1, 0, 2>}>
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<10x32xbf16>
// CHECK-NEXT: "ttir.embedding"(%arg1, {{.*}} -> tensor<2x3x32xbf16>
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<6x4x8xbf16>
// CHECK-NEXT: "ttir.permute"{{.*}} -> tensor<4x6x8xbf16>
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<4x2x3x8xbf16>
func.func @one_dimension(%x: tensor<4x10x8xbf16>, %i: tensor<2x3xi32>) -> tensor<4x2x3x8xbf16> {
  %y = "ttir.index_tensor"(%x, %i) {dims = [1]} : (tensor<4x10x8xbf16>, tensor<2x3xi32>) -> tensor<4x2x3x8xbf16>
  return %y : tensor<4x2x3x8xbf16>
}

// x[i, :, j]: the row is 8 times i, plus j, and only j may be negative. Indices that stand apart come first.
// CHECK-LABEL: @dimensions_apart
// CHECK: %[[EIGHT:.*]] = "ttir.full"() <{fill_value = 8.0
// CHECK-NEXT: %[[ABOVE:.*]] = "ttir.multiply"(%arg1, %[[EIGHT]])
// CHECK: "ttir.lt"(%arg2,
// CHECK: %[[J:.*]] = "ttir.where"
// CHECK-NEXT: %[[ROW:.*]] = "ttir.add"(%[[ABOVE]], %[[J]])
// CHECK-NEXT: "ttir.embedding"(%[[ROW]], {{.*}} tensor<32x10xbf16>) -> tensor<5x3x10xbf16>
// CHECK-NEXT: return
func.func @dimensions_apart(%x: tensor<4x10x8xbf16>, %i: tensor<5x1xi32>, %j: tensor<3xi32>) -> tensor<5x3x10xbf16> {
  %y = "ttir.index_tensor"(%x, %i, %j) {dims = [0, 2], from_end = [2]}
      : (tensor<4x10x8xbf16>, tensor<5x1xi32>, tensor<3xi32>) -> tensor<5x3x10xbf16>
  return %y : tensor<5x3x10xbf16>
}

// x[:, i] += v
// CHECK-LABEL: @write
// CHECK: "ttir.broadcast"{{.*}} -> tensor<4x3x8xbf16>
// CHECK: "ttir.scatter"{{.*}} reduce = "sum"}> : (tensor<10x32xbf16>, tensor<3x32xi32>, tensor<3x32xbf16>)
// CHECK: "ttir.permute"{{.*}} -> tensor<4x10x8xbf16>
func.func @write(%x: tensor<4x10x8xbf16>, %v: tensor<8xbf16>, %i: tensor<3xi32>) -> tensor<4x10x8xbf16> {
  %y = "ttir.index_put"(%x, %v, %i) {dims = [1], reduce = "sum"}
      : (tensor<4x10x8xbf16>, tensor<8xbf16>, tensor<3xi32>) -> tensor<4x10x8xbf16>
  return %y : tensor<4x10x8xbf16>
}

// The size does not fit 8 bits.
// CHECK-LABEL: @narrow_indices_widen_before_they_wrap
// CHECK-NEXT: %[[WIDE:.*]] = "ttir.typecast"(%arg0)
// CHECK: %[[SIZE:.*]] = "ttir.full"() <{fill_value = 3.000000e+02 : f64}> : () -> tensor<i32>
// CHECK-NEXT: "ttir.add"(%[[WIDE]], %[[SIZE]])
func.func @narrow_indices_widen_before_they_wrap(%i: tensor<3xi8>) -> tensor<3xi32> {
  %y = "ttir.wrap_indices"(%i) {size = 300} : (tensor<3xi8>) -> tensor<3xi32>
  return %y : tensor<3xi32>
}
