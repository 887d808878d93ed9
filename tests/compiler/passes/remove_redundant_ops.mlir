// RUN: tensim-opt --remove-redundant-ops %s | FileCheck %s

// CHECK-LABEL: @repeated_and_dead
// CHECK-NEXT: %[[ONCE:.*]] = "ttir.exp"
// CHECK-NEXT: "ttir.fill_cache"
// CHECK-NEXT: return %[[ONCE]], %[[ONCE]]
func.func @repeated_and_dead(
    %x: tensor<1x1x32x32xbf16>, %cache: tensor<1x1x64x32xbf16>
) -> (tensor<1x1x32x32xbf16>, tensor<1x1x32x32xbf16>) {
  %once = "ttir.exp"(%x) : (tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  %again = "ttir.exp"(%x) : (tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  %dead = "ttir.neg"(%x) : (tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  %feeds_on_dead = "ttir.neg"(%dead) : (tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  "ttir.fill_cache"(%cache, %x) : (tensor<1x1x64x32xbf16>, tensor<1x1x32x32xbf16>) -> ()
  return %once, %again : tensor<1x1x32x32xbf16>, tensor<1x1x32x32xbf16>
}
