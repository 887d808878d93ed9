// RUN: tensim-opt --fuse-decode-heads %s | FileCheck %s

!all = tensor<1x32x10240xbf16>
!wide = tensor<1x32x8192xbf16>
!narrow = tensor<1x32x1024xbf16>
!query = tensor<1x32x64x128xbf16>
!key = tensor<1x32x8x128xbf16>
!cache = tensor<32x8x32x128xbf16>

// CHECK-LABEL: @decode_heads_around_attention
// CHECK: "ttir.split_heads_decode"
// CHECK-NEXT: "ttir.scaled_dot_product_attention_decode"
// CHECK-NEXT: "ttir.concatenate_heads_decode"
func.func @decode_heads_around_attention(%x: !all, %keys: !cache, %values: !cache) -> (!wide, !key, !key) {
  %q_rows = "ttir.slice_static"(%x) {begins = [0, 0, 0], ends = [1, 32, 8192], step = [1, 1, 1]} : (!all) -> !wide
  %k_rows = "ttir.slice_static"(%x) {begins = [0, 0, 8192], ends = [1, 32, 9216], step = [1, 1, 1]} : (!all) -> !narrow
  %v_rows = "ttir.slice_static"(%x) {begins = [0, 0, 9216], ends = [1, 32, 10240], step = [1, 1, 1]} : (!all) -> !narrow
  %q = "ttir.reshape"(%q_rows) : (!wide) -> !query
  %k = "ttir.reshape"(%k_rows) : (!narrow) -> !key
  %v = "ttir.reshape"(%v_rows) : (!narrow) -> !key
  %heads = "ttir.scaled_dot_product_attention_decode"(%q, %keys, %values) {is_causal = false}
      : (!query, !cache, !cache) -> !query
  %rows = "ttir.reshape"(%heads) : (!query) -> !wide
  %y = "ttir.neg"(%rows) : (!wide) -> !wide
  %k_out = "ttir.neg"(%k) : (!key) -> !key
  %v_out = "ttir.neg"(%v) : (!key) -> !key
  return %y, %k_out, %v_out : !wide, !key, !key
}
