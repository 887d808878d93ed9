// RUN: tensim-opt --gather-rows %s | FileCheck %s

!image = tensor<1x28x28x96xbf16>
!windows = tensor<16x49x96xbf16>

// CHECK-LABEL: @windows_of_a_shifted_image
// CHECK-NOT: ttir.slice_static
// CHECK: "ttir.embedding"{{.*}}(tensor<16x49xui32>, tensor<784x96xbf16>)
// CHECK-NEXT: return
func.func @windows_of_a_shifted_image(%x: tensor<1x784x96xbf16>) -> !windows {
  %image = "ttir.reshape"(%x) : (tensor<1x784x96xbf16>) -> !image
  %right = "ttir.slice_static"(%image) {begins = [0, 0, 3, 0], ends = [1, 28, 28, 96], step = [1, 1, 1, 1]}
      : (!image) -> tensor<1x28x25x96xbf16>
  %left = "ttir.slice_static"(%image) {begins = [0, 0, 0, 0], ends = [1, 28, 3, 96], step = [1, 1, 1, 1]}
      : (!image) -> tensor<1x28x3x96xbf16>
  %shifted = "ttir.concat"(%right, %left) {dim = 2} : (tensor<1x28x25x96xbf16>, tensor<1x28x3x96xbf16>) -> !image
  %cut = "ttir.reshape"(%shifted) : (!image) -> tensor<1x4x7x4x7x96xbf16>
  %ordered = "ttir.permute"(%cut) {permutation = [0, 1, 3, 2, 4, 5]}
      : (tensor<1x4x7x4x7x96xbf16>) -> tensor<1x4x4x7x7x96xbf16>
  %y = "ttir.reshape"(%ordered) : (tensor<1x4x4x7x7x96xbf16>) -> !windows
  return %y : !windows
}
