// RUN: tensim-opt --convert-to-ttnn --delay-growth %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!narrow = tensor<256x32xbf16>
!wide = tensor<256x128xbf16>

// CHECK-LABEL: @a_widening_product_waits
// CHECK-NEXT: plan.exp
// CHECK-NEXT: plan.matmul
// CHECK-NEXT: plan.add
func.func @a_widening_product_waits(%x: !narrow, %y: !wide, %w: tensor<32x128xbf16> {ttcore.argument_type = #parameter}) -> !wide {
  %0 = "ttir.matmul"(%x, %w) : (!narrow, tensor<32x128xbf16>) -> !wide
  %1 = "ttir.exp"(%y) : (!wide) -> !wide
  %2 = "ttir.add"(%0, %1) : (!wide, !wide) -> !wide
  return %2 : !wide
}

// CHECK-LABEL: @a_narrowing_product_does_not
// CHECK-NEXT: plan.matmul
// CHECK-NEXT: plan.exp
func.func @a_narrowing_product_does_not(%x: !wide, %y: !narrow, %w: tensor<128x32xbf16> {ttcore.argument_type = #parameter}) -> !narrow {
  %0 = "ttir.matmul"(%x, %w) : (!wide, tensor<128x32xbf16>) -> !narrow
  %1 = "ttir.exp"(%y) : (!narrow) -> !narrow
  %2 = "ttir.add"(%0, %1) : (!narrow, !narrow) -> !narrow
  return %2 : !narrow
}
