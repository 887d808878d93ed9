// RUN: tensim-opt --shape-attention --canonicalize %s | FileCheck %s

!heads = tensor<2x8x128x64xbf16>
!shared = tensor<2x2x1x128x64xbf16>
!copied = tensor<2x2x4x128x64xbf16>
!cache = tensor<8x8x256x64xbf16>

// CHECK-LABEL: @grouped_heads_are_not_copied
// CHECK-NOT: ttir.broadcast
// CHECK: "ttir.scaled_dot_product_attention"{{.*}}tensor<2x2x128x64xbf16>, tensor<2x2x128x64xbf16>
func.func @grouped_heads_are_not_copied(%q: !heads, %k: !shared, %v: !shared) -> !heads {
  %keys = "ttir.broadcast"(%k) : (!shared) -> !copied
  %values = "ttir.broadcast"(%v) : (!shared) -> !copied
  %all_keys = "ttir.reshape"(%keys) : (!copied) -> !heads
  %all_values = "ttir.reshape"(%values) : (!copied) -> !heads
  %y = "ttir.scaled_dot_product_attention"(%q, %all_keys, %all_values) {is_causal = true}
      : (!heads, !heads, !heads) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @decode_attention_for_one_query
// CHECK: "ttir.scaled_dot_product_attention_decode"{{.*}}(tensor<1x8x32x64xbf16>
func.func @decode_attention_for_one_query(
    %q: tensor<8x32x1x64xbf16>,
    %k: !cache,
    %v: !cache) -> tensor<8x32x1x64xbf16> {
  %y = "ttir.scaled_dot_product_attention"(%q, %k, %v) {is_causal = false}
      : (tensor<8x32x1x64xbf16>, !cache, !cache) -> tensor<8x32x1x64xbf16>
  return %y : tensor<8x32x1x64xbf16>
}
