// RUN: tensim-opt --decompose-collectives %s | FileCheck %s

// Each of the 32 rows would otherwise travel in tiles of its own.
// CHECK-LABEL: @a_sum_travels_as_a_matrix
// CHECK: "ttir.all_reduce"{{.*}} -> tensor<1x1x32x128xbf16>
func.func @a_sum_travels_as_a_matrix(%x: tensor<32x1x128xbf16>) -> tensor<32x1x128xbf16>
    attributes {ttir.mesh = array<i64: 1, 2>} {
  %0 = "ttir.all_reduce"(%x) <{cluster_axis = 1}> : (tensor<32x1x128xbf16>) -> tensor<32x1x128xbf16>
  return %0 : tensor<32x1x128xbf16>
}

// CHECK-LABEL: @a_maximum_is_gathered
// CHECK: "ttir.all_gather"{{.*}} -> tensor<4x1x32x128xbf16>
// CHECK: "ttir.max"
func.func @a_maximum_is_gathered(%x: tensor<32x128xbf16>) -> tensor<32x128xbf16> attributes {ttir.mesh = array<i64: 1, 4>} {
  %0 = "ttir.all_reduce"(%x) <{cluster_axis = 1, reduce = "max"}> : (tensor<32x128xbf16>) -> tensor<32x128xbf16>
  return %0 : tensor<32x128xbf16>
}

// CHECK-LABEL: @one_chip_exchanges_nothing
// CHECK-NEXT: return %arg0
func.func @one_chip_exchanges_nothing(%x: tensor<32x128xbf16>) -> tensor<32x128xbf16> attributes {ttir.mesh = array<i64: 1, 4>} {
  %0 = "ttir.all_reduce"(%x) <{cluster_axis = 0}> : (tensor<32x128xbf16>) -> tensor<32x128xbf16>
  return %0 : tensor<32x128xbf16>
}
