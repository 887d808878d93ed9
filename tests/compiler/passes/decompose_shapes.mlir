// RUN: tensim-opt --decompose-shapes %s | FileCheck %s

// CHECK-LABEL: @slices
// CHECK: begins = array<i64: 0, 7>, ends = array<i64: 4, 10>, step = array<i64: 1, 1>
// CHECK: begins = array<i64: 0, 2>, ends = array<i64: 4, 9>, step = array<i64: 1, 3>
// CHECK: "ttir.reverse"{{.*}}dimensions = array<i64: 1>
func.func @slices(%x: tensor<4x10xf32>) -> (tensor<4x3xf32>, tensor<4x3xf32>) {
  %tail = "ttir.slice_static"(%x) <{begins = [0, -3], ends = [4, 99], step = [1, 1]}>
      : (tensor<4x10xf32>) -> tensor<4x3xf32>
  %backwards = "ttir.index"(%x) <{dim = -1, begin = 8, end = 0, step = -3}> : (tensor<4x10xf32>) -> tensor<4x3xf32>
  return %tail, %backwards : tensor<4x3xf32>, tensor<4x3xf32>
}

// Elements 1, 2, 5, 6 and 9.
// CHECK-LABEL: @runs
// CHECK: begins = array<i64: 1>, ends = array<i64: 9>
// CHECK: (tensor<2x4xf32>) -> tensor<2x2xf32>
// CHECK: begins = array<i64: 9>, ends = array<i64: 10>
// CHECK: "ttir.concat"
func.func @runs(%x: tensor<10xf32>) -> tensor<5xf32> {
  %y = "ttir.index_select"(%x) <{dim = 0, begin = 1, length = 2, stride = 4}> : (tensor<10xf32>) -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @dynamic_slices
// CHECK: "ttir.slice_static"(%arg0) <{begins = array<i64: 2, 3>
// CHECK: "plan.slice"(%arg0, %arg1, %arg1)
func.func @dynamic_slices(%x: tensor<4x10xf32>, %bounds: tensor<2xi32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %known = "ttir.constant"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %fixed = "ttir.slice_dynamic"(%x, %known, %bounds)
      : (tensor<4x10xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x4xf32>
  %moving = "ttir.slice_dynamic"(%x, %bounds, %bounds)
      : (tensor<4x10xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x4xf32>
  return %fixed, %moving : tensor<2x4xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @repeats
// CHECK: "ttir.broadcast"{{.*}} (tensor<1x8x1xf32>) -> tensor<1x8x3xf32>
// CHECK: "ttir.broadcast"{{.*}} (tensor<1x8xf32>) -> tensor<4x8xf32>
// CHECK: "ttir.repeat"
// CHECK: "ttir.permute"(%arg0) <{permutation = array<i64: 1, 0>}>
// CHECK: "ttir.arange"{{.*}} -> tensor<4xi32>
func.func @repeats(
    %x: tensor<1x8xf32>
) -> (tensor<1x24xf32>, tensor<4x8xf32>, tensor<1x16xf32>, tensor<8x1xf32>, tensor<4x8xi32>) {
  %interleaved = "ttir.repeat_interleave"(%x) <{repeats = 3 : ui32, dim = 1 : si32}>
      : (tensor<1x8xf32>) -> tensor<1x24xf32>
  %rows = "ttir.repeat"(%x) <{repeat_dimensions = array<i64: 4, 1>}> : (tensor<1x8xf32>) -> tensor<4x8xf32>
  %twice = "ttir.repeat"(%x) <{repeat_dimensions = array<i64: 1, 2>}> : (tensor<1x8xf32>) -> tensor<1x16xf32>
  %column = "ttir.transpose"(%x) <{dim0 = -1 : si32, dim1 = 0 : si32}> : (tensor<1x8xf32>) -> tensor<8x1xf32>
  %counted = "ttir.arange"() <{start = 0, end = 4, step = 1, arange_dimension = 0}> : () -> tensor<4x8xi32>
  return %interleaved, %rows, %twice, %column, %counted : tensor<1x24xf32>, tensor<4x8xf32>, tensor<1x16xf32>, tensor<8x1xf32>, tensor<4x8xi32>
}
