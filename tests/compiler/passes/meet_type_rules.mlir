// RUN: tensim-opt --meet-type-rules %s | FileCheck %s

// CHECK-LABEL: @indices
// CHECK: "ttir.argmax"{{.*}} -> tensor<8xui32>
// CHECK: "ttir.topk"{{.*}} -> (tensor<8x4xbf16>, tensor<8x4xui16>)
// CHECK-NEXT: "ttir.typecast"{{.*}} -> tensor<8x4xi32>
func.func @indices(%x: tensor<8x64xbf16>) -> (tensor<8xi32>, tensor<8x4xi32>) {
  %best = "ttir.argmax"(%x) <{dim_arg = array<i64: 1>}> : (tensor<8x64xbf16>) -> tensor<8xi32>
  %values, %top = "ttir.topk"(%x) <{k = 4}> : (tensor<8x64xbf16>) -> (tensor<8x4xbf16>, tensor<8x4xi32>)
  return %best, %top : tensor<8xi32>, tensor<8x4xi32>
}

// CHECK-LABEL: @condition
// CHECK-NEXT: "ttir.typecast"(%arg0) {{.*}} -> tensor<8xf32>
func.func @condition(%mask: tensor<8xbf16>, %x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %z = "ttir.where"(%mask, %x, %y) : (tensor<8xbf16>, tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %z : tensor<8xf32>
}

// The scale stays that of the heads before they were padded.
// CHECK-LABEL: @narrow_heads
// CHECK: "ttir.scaled_dot_product_attention"{{.*}}scale = 2.5{{0*}}e-01{{.*}} -> tensor<1x2x32x32xbf16>
// CHECK-NEXT: "ttir.slice_static"
!heads = tensor<1x2x32x16xbf16>
func.func @narrow_heads(%x: !heads) -> !heads {
  %y = "ttir.scaled_dot_product_attention"(%x, %x, %x) : (!heads, !heads, !heads) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @cache
// CHECK: "ttir.paged_update_cache"{{.*}} tensor<1x2x4x32xbf16>, tensor<2xi32>)
!cache = tensor<2x4x64x32xbf16>
func.func @cache(%cache: !cache, %token: tensor<1x4x2x32xbf16>, %position: tensor<1xi32>) -> !cache {
  %new = "ttir.update_cache"(%cache, %token, %position) : (!cache, tensor<1x4x2x32xbf16>, tensor<1xi32>) -> !cache
  return %new : !cache
}
