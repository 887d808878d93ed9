// RUN: tensim-opt --merge-moves %s | FileCheck %s

!image = tensor<2x16x16x32xbf16>
!quarter = tensor<2x8x8x32xbf16>

// MobileViT's patches, from an image with its channels last.
// CHECK-LABEL: @one_permute_of_patches
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<2x8x2x8x2x32xbf16>
// CHECK-NEXT: "ttir.permute"{{.*}} -> tensor<2x2x2x8x8x32xbf16>
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: return
func.func @one_permute_of_patches(%x: !image) -> tensor<2x4x64x32xbf16> {
  %planes = "ttir.permute"(%x) {permutation = [0, 3, 1, 2]} : (!image) -> tensor<2x32x16x16xbf16>
  %split = "ttir.reshape"(%planes) {shape = [512, 2, 8, 2]} : (tensor<2x32x16x16xbf16>) -> tensor<512x2x8x2xbf16>
  %patches = "ttir.permute"(%split) {permutation = [0, 2, 1, 3]} : (tensor<512x2x8x2xbf16>) -> tensor<512x8x2x2xbf16>
  %flat = "ttir.reshape"(%patches) {shape = [2, 32, 64, 4]} : (tensor<512x8x2x2xbf16>) -> tensor<2x32x64x4xbf16>
  %y = "ttir.permute"(%flat) {permutation = [0, 3, 2, 1]} : (tensor<2x32x64x4xbf16>) -> tensor<2x4x64x32xbf16>
  return %y : tensor<2x4x64x32xbf16>
}

// Swin's patch merging.
// CHECK-LABEL: @one_permute_of_strided_slices
// CHECK-NEXT: "ttir.reshape"{{.*}} -> tensor<16x2x16x32xbf16>
// CHECK-NEXT: "ttir.permute"{{.*}} -> tensor<16x16x2x32xbf16>
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: return
func.func @one_permute_of_strided_slices(%x: !image) -> tensor<2x8x8x128xbf16> {
  %a = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %b = "ttir.slice_static"(%x) {begins = [0, 1, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %c = "ttir.slice_static"(%x) {begins = [0, 0, 1, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %d = "ttir.slice_static"(%x) {begins = [0, 1, 1, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %y = "ttir.concat"(%a, %b, %c, %d) {dim = 3 : si32} : (!quarter, !quarter, !quarter, !quarter) -> tensor<2x8x8x128xbf16>
  return %y : tensor<2x8x8x128xbf16>
}

// CHECK-LABEL: @keeps_slices_in_no_regular_order
// CHECK: ttir.concat
func.func @keeps_slices_in_no_regular_order(%x: !image) -> tensor<2x8x8x128xbf16> {
  %a = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %b = "ttir.slice_static"(%x) {begins = [0, 1, 1, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %c = "ttir.slice_static"(%x) {begins = [0, 0, 1, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %d = "ttir.slice_static"(%x) {begins = [0, 1, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %y = "ttir.concat"(%a, %b, %c, %d) {dim = 3 : si32} : (!quarter, !quarter, !quarter, !quarter) -> tensor<2x8x8x128xbf16>
  return %y : tensor<2x8x8x128xbf16>
}

// CHECK-LABEL: @keeps_slices_that_repeat
// CHECK: ttir.concat
func.func @keeps_slices_that_repeat(%x: !image) -> tensor<2x8x8x128xbf16> {
  %a = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %b = "ttir.slice_static"(%x) {begins = [0, 1, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %c = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %d = "ttir.slice_static"(%x) {begins = [0, 1, 0, 0], ends = [2, 16, 16, 32], step = [1, 2, 2, 1]} : (!image) -> !quarter
  %y = "ttir.concat"(%a, %b, %c, %d) {dim = 3 : si32} : (!quarter, !quarter, !quarter, !quarter) -> tensor<2x8x8x128xbf16>
  return %y : tensor<2x8x8x128xbf16>
}

// YOLOv8's distances.
// CHECK-LABEL: @one_permute_around_a_softmax
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: "ttir.permute"{{.*}} -> tensor<4x256x16xbf16>
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: "ttir.softmax"{{.*}}dimension = 3
// CHECK-NEXT: return
func.func @one_permute_around_a_softmax(%x: tensor<1x4x16x256xbf16>) -> tensor<1x4x256x16xbf16> {
  %bins = "ttir.permute"(%x) {permutation = [0, 2, 1, 3]} : (tensor<1x4x16x256xbf16>) -> tensor<1x16x4x256xbf16>
  %shares = "ttir.softmax"(%bins) <{dimension = 1 : si32}> : (tensor<1x16x4x256xbf16>) -> tensor<1x16x4x256xbf16>
  %y = "ttir.permute"(%shares) {permutation = [0, 2, 3, 1]} : (tensor<1x16x4x256xbf16>) -> tensor<1x4x256x16xbf16>
  return %y : tensor<1x4x256x16xbf16>
}
