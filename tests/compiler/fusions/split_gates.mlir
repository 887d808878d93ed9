// RUN: tensim-opt --split-gates %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!whole = tensor<1024x1024xbf16>
!half = tensor<1024x512xbf16>

// CHECK-LABEL: @gates_get_their_own_products
// CHECK-COUNT-2: "ttir.linear"{{.*}} -> tensor<1024x512xbf16>
// CHECK-NEXT: "ttir.silu"
func.func @gates_get_their_own_products(
    %x: tensor<1024x128xbf16>, %w: tensor<128x1024xbf16> {ttcore.argument_type = #parameter},
    %b: tensor<1024xbf16> {ttcore.argument_type = #parameter}) -> !half {
  %both = "ttir.linear"(%x, %w, %b) : (tensor<1024x128xbf16>, tensor<128x1024xbf16>, tensor<1024xbf16>) -> !whole
  %up = "ttir.slice_static"(%both) {begins = [0, 0], ends = [1024, 512], step = [1, 1]} : (!whole) -> !half
  %gate = "ttir.slice_static"(%both) {begins = [0, 512], ends = [1024, 1024], step = [1, 1]} : (!whole) -> !half
  %open = "ttir.silu"(%gate) : (!half) -> !half
  %y = "ttir.multiply"(%up, %open) : (!half, !half) -> !half
  return %y : !half
}
