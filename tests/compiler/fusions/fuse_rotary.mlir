// RUN: tensim-opt --fuse-rotary %s | FileCheck %s

!x = tensor<1x4x128x64xbf16>
!half = tensor<1x4x128x32xbf16>
!table = tensor<1x1x128x64xbf16>

// CHECK-LABEL: @rotary_from_halves
// CHECK-NEXT: "ttir.rotary_embedding"(%arg0, %arg1, %arg2)
// CHECK-NEXT: return
func.func @rotary_from_halves(%x: !x, %cos: !table, %sin: !table) -> !x {
  %first = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [1, 4, 128, 32], step = [1, 1, 1, 1]} : (!x) -> !half
  %second = "ttir.slice_static"(%x) {begins = [0, 0, 0, 32], ends = [1, 4, 128, 64], step = [1, 1, 1, 1]}
      : (!x) -> !half
  %negated = "ttir.neg"(%second) : (!half) -> !half
  %turned = "ttir.concat"(%negated, %first) {dim = 3} : (!half, !half) -> !x
  %straight = "ttir.multiply"(%x, %cos) : (!x, !table) -> !x
  %across = "ttir.multiply"(%turned, %sin) : (!x, !table) -> !x
  %y = "ttir.add"(%straight, %across) : (!x, !x) -> !x
  return %y : !x
}

// CHECK-LABEL: @keeps_halves_that_are_not_swapped
// CHECK-NOT: rotary_embedding
func.func @keeps_halves_that_are_not_swapped(%x: !x, %cos: !table, %sin: !table) -> !x {
  %first = "ttir.slice_static"(%x) {begins = [0, 0, 0, 0], ends = [1, 4, 128, 32], step = [1, 1, 1, 1]} : (!x) -> !half
  %second = "ttir.slice_static"(%x) {begins = [0, 0, 0, 32], ends = [1, 4, 128, 64], step = [1, 1, 1, 1]}
      : (!x) -> !half
  %negated = "ttir.neg"(%first) : (!half) -> !half
  %turned = "ttir.concat"(%negated, %second) {dim = 3} : (!half, !half) -> !x
  %straight = "ttir.multiply"(%x, %cos) : (!x, !table) -> !x
  %across = "ttir.multiply"(%turned, %sin) : (!x, !table) -> !x
  %y = "ttir.add"(%straight, %across) : (!x, !x) -> !x
  return %y : !x
}
