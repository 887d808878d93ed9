// RUN: tensim-opt --remove-casts %s | FileCheck %s

!x = tensor<64x128xbf16>
!wide = tensor<64x128xf32>

// CHECK-LABEL: @casts_around_one_op
// CHECK-NEXT: "ttir.exp"(%arg0) : (tensor<64x128xbf16>) -> tensor<64x128xbf16>
// CHECK-NEXT: return
func.func @casts_around_one_op(%x: !x) -> !x {
  %wide = "ttir.typecast"(%x) : (!x) -> !wide
  %exp = "ttir.exp"(%wide) : (!wide) -> !wide
  %y = "ttir.typecast"(%exp) : (!wide) -> !x
  return %y : !x
}

// CHECK-LABEL: @keeps_float32_between_two_ops
// CHECK: "ttir.sin"{{.*}} -> tensor<64x128xf32>
func.func @keeps_float32_between_two_ops(%x: !x) -> !x {
  %wide = "ttir.typecast"(%x) : (!x) -> !wide
  %exp = "ttir.exp"(%wide) : (!wide) -> !wide
  %sin = "ttir.sin"(%exp) : (!wide) -> !wide
  %y = "ttir.typecast"(%sin) : (!wide) -> !x
  return %y : !x
}
