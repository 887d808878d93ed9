// RUN: tensim-opt --fuse-attention --canonicalize %s | FileCheck %s

!heads = tensor<2x4x128x64xbf16>
!wide = tensor<2x4x128x64xf32>
!scores = tensor<2x4x128x128xbf16>

// CHECK-LABEL: @attention_with_scale_and_mask
// CHECK-NEXT: "ttir.scaled_dot_product_attention"(%arg0, %arg1, %arg2, %arg3){{.*}}scale = 1.25
// CHECK-NEXT: return
func.func @attention_with_scale_and_mask(
    %q: !heads,
    %k: !heads,
    %v: !heads,
    %mask: tensor<1x1x128x128xbf16>) -> !heads {
  %scale = "ttir.full"() {fill_value = 0.125} : () -> !scores
  %keys = "ttir.permute"(%k) {permutation = [0, 1, 3, 2]} : (!heads) -> tensor<2x4x64x128xbf16>
  %scores = "ttir.matmul"(%q, %keys) : (!heads, tensor<2x4x64x128xbf16>) -> !scores
  %scaled = "ttir.multiply"(%scores, %scale) : (!scores, !scores) -> !scores
  %masked = "ttir.add"(%scaled, %mask) : (!scores, tensor<1x1x128x128xbf16>) -> !scores
  %weights = "ttir.softmax"(%masked) {dimension = 3} : (!scores) -> !scores
  %y = "ttir.matmul"(%weights, %v) : (!scores, !heads) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @keeps_float32
// CHECK-NOT: scaled_dot_product_attention
func.func @keeps_float32(%q: !wide, %k: !wide, %v: !wide, %mask: tensor<1x1x128x128xf32>) -> !wide {
  %scale = "ttir.full"() {fill_value = 0.125} : () -> tensor<2x4x128x128xf32>
  %keys = "ttir.permute"(%k) {permutation = [0, 1, 3, 2]} : (!wide) -> tensor<2x4x64x128xf32>
  %scores = "ttir.matmul"(%q, %keys) : (!wide, tensor<2x4x64x128xf32>) -> tensor<2x4x128x128xf32>
  %scaled = "ttir.multiply"(%scores, %scale)
      : (tensor<2x4x128x128xf32>, tensor<2x4x128x128xf32>) -> tensor<2x4x128x128xf32>
  %masked = "ttir.add"(%scaled, %mask) : (tensor<2x4x128x128xf32>, tensor<1x1x128x128xf32>) -> tensor<2x4x128x128xf32>
  %weights = "ttir.softmax"(%masked) {dimension = 3} : (tensor<2x4x128x128xf32>) -> tensor<2x4x128x128xf32>
  %y = "ttir.matmul"(%weights, %v) : (tensor<2x4x128x128xf32>, !wide) -> !wide
  return %y : !wide
}
