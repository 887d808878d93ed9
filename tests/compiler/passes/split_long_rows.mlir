// RUN: tensim-opt --split-long-rows %s | FileCheck %s

// An n150's L1 takes a row of 156,747 float32 elements, and a piece is a third of that in whole tiles.
// CHECK-LABEL: @cuts_whole_tiles_first
// CHECK: %[[WINDOW:.*]] = "ttir.slice_static"(%arg0) {{.*}} -> tensor<1x52225xf32>
// CHECK: "ttir.slice_static"(%[[WINDOW]]) <{begins = array<i64: 0, 1>{{.*}} -> tensor<1x52224xf32>
// CHECK: "ttir.pad"
// CHECK: %[[ALL:.*]] = "ttir.concat"{{.*}} -> tensor<1x192000xf32>
// CHECK: "ttir.slice_static"(%[[ALL]]) <{begins = array<i64: 0, 0>{{.*}} -> tensor<1x191999xf32>
func.func @cuts_whole_tiles_first(%x: tensor<1x192000xf32>) -> tensor<1x191999xf32> {
  %0 = "ttir.slice_static"(%x) <{begins = [0, 1], ends = [1, 192000], step = [1, 1]}>
      : (tensor<1x192000xf32>) -> tensor<1x191999xf32>
  return %0 : tensor<1x191999xf32>
}

// CHECK-LABEL: @leaves_a_slice_of_tiles
// CHECK-NEXT: "ttir.slice_static"
// CHECK-NEXT: return
func.func @leaves_a_slice_of_tiles(%x: tensor<1x192000xf32>) -> tensor<1x191968xf32> {
  %0 = "ttir.slice_static"(%x) <{begins = [0, 32], ends = [1, 192000], step = [1, 1]}>
      : (tensor<1x192000xf32>) -> tensor<1x191968xf32>
  return %0 : tensor<1x191968xf32>
}
