// RUN: tensim-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @inverses
// CHECK-NEXT: return %arg0
func.func @inverses(%x: tensor<2x3x5xbf16>) -> tensor<2x3x5xbf16> {
  %0 = "ttir.permute"(%x) <{permutation = array<i64: 1, 2, 0>}> : (tensor<2x3x5xbf16>) -> tensor<3x5x2xbf16>
  %1 = "ttir.reshape"(%0) : (tensor<3x5x2xbf16>) -> tensor<15x2xbf16>
  %2 = "ttir.reshape"(%1) : (tensor<15x2xbf16>) -> tensor<3x5x2xbf16>
  %3 = "ttir.permute"(%2) <{permutation = array<i64: 2, 0, 1>}> : (tensor<3x5x2xbf16>) -> tensor<2x3x5xbf16>
  %4 = "ttir.typecast"(%3) : (tensor<2x3x5xbf16>) -> tensor<2x3x5xf32>
  %5 = "ttir.typecast"(%4) : (tensor<2x3x5xf32>) -> tensor<2x3x5xbf16>
  return %5 : tensor<2x3x5xbf16>
}

// CHECK-LABEL: @permutes_apart_that_keep_the_order
// CHECK-NEXT: "ttir.reshape"(%arg0) : (tensor<2x7x7x16xbf16>) -> tensor<2x49x16xbf16>
// CHECK-NEXT: return
func.func @permutes_apart_that_keep_the_order(%x: tensor<2x7x7x16xbf16>) -> tensor<2x49x16xbf16> {
  %0 = "ttir.permute"(%x) <{permutation = array<i64: 0, 3, 1, 2>}> : (tensor<2x7x7x16xbf16>) -> tensor<2x16x7x7xbf16>
  %1 = "ttir.reshape"(%0) : (tensor<2x16x7x7xbf16>) -> tensor<2x16x49xbf16>
  %2 = "ttir.permute"(%1) <{permutation = array<i64: 0, 2, 1>}> : (tensor<2x16x49xbf16>) -> tensor<2x49x16xbf16>
  return %2 : tensor<2x49x16xbf16>
}

// The shape comes back, but the elements have been shuffled.
// CHECK-LABEL: @shuffle
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: "ttir.permute"
// CHECK-NEXT: "ttir.reshape"
func.func @shuffle(%x: tensor<6xbf16>) -> tensor<6xbf16> {
  %0 = "ttir.reshape"(%x) : (tensor<6xbf16>) -> tensor<2x3xbf16>
  %1 = "ttir.permute"(%0) <{permutation = array<i64: 1, 0>}> : (tensor<2x3xbf16>) -> tensor<3x2xbf16>
  %2 = "ttir.reshape"(%1) : (tensor<3x2xbf16>) -> tensor<6xbf16>
  return %2 : tensor<6xbf16>
}

// CHECK-LABEL: @rounding_is_kept
// CHECK-COUNT-2: "ttir.typecast"
func.func @rounding_is_kept(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "ttir.typecast"(%x) : (tensor<4xf32>) -> tensor<4xbf16>
  %1 = "ttir.typecast"(%0) : (tensor<4xbf16>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @ops_that_do_nothing_fold
// CHECK-NEXT: return %arg0
func.func @ops_that_do_nothing_fold(%x: tensor<4x4xbf16>) -> tensor<4x4xbf16> {
  %0 = "ttir.reshape"(%x) : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  %1 = "ttir.typecast"(%0) : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  %2 = "ttir.permute"(%1) <{permutation = array<i64: 0, 1>}> : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  %3 = "ttir.concat"(%2) <{dim = 0 : si32}> : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  %4 = "ttir.pad"(%3) <{padding = array<i32: 0, 0, 0, 0>}> : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  return %4 : tensor<4x4xbf16>
}

// CHECK-LABEL: @a_square_transpose_keeps_only_its_type
// CHECK-NEXT: "ttir.permute"
func.func @a_square_transpose_keeps_only_its_type(%x: tensor<4x4xbf16>) -> tensor<4x4xbf16> {
  %0 = "ttir.permute"(%x) <{permutation = array<i64: 1, 0>}> : (tensor<4x4xbf16>) -> tensor<4x4xbf16>
  return %0 : tensor<4x4xbf16>
}
