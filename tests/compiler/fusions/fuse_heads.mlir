// RUN: tensim-opt --find-heads --fuse-heads --remove-redundant-ops %s | FileCheck %s

!rows = tensor<2x64x128xbf16>
!split = tensor<2x64x4x32xbf16>
!heads = tensor<2x4x64x32xbf16>

// CHECK-LABEL: @heads_are_split
// CHECK-NEXT: "ttir.split_query_key_value_and_split_heads"(%arg0)
// CHECK-NEXT: return
func.func @heads_are_split(%x: tensor<2x64x384xbf16>) -> (!heads, !heads, !heads) {
  %q_rows = "ttir.slice_static"(%x) {begins = [0, 0, 0], ends = [2, 64, 128], step = [1, 1, 1]}
      : (tensor<2x64x384xbf16>) -> !rows
  %q_split = "ttir.reshape"(%q_rows) : (!rows) -> !split
  %q = "ttir.permute"(%q_split) {permutation = [0, 2, 1, 3]} : (!split) -> !heads
  %k_rows = "ttir.slice_static"(%x) {begins = [0, 0, 128], ends = [2, 64, 256], step = [1, 1, 1]}
      : (tensor<2x64x384xbf16>) -> !rows
  %k_split = "ttir.reshape"(%k_rows) : (!rows) -> !split
  %k = "ttir.permute"(%k_split) {permutation = [0, 2, 1, 3]} : (!split) -> !heads
  %v_rows = "ttir.slice_static"(%x) {begins = [0, 0, 256], ends = [2, 64, 384], step = [1, 1, 1]}
      : (tensor<2x64x384xbf16>) -> !rows
  %v_split = "ttir.reshape"(%v_rows) : (!rows) -> !split
  %v = "ttir.permute"(%v_split) {permutation = [0, 2, 1, 3]} : (!split) -> !heads
  return %q, %k, %v : !heads, !heads, !heads
}

// CHECK-LABEL: @heads_are_joined
// CHECK-NEXT: "ttir.concatenate_heads"(%arg0)
// CHECK-NEXT: return
func.func @heads_are_joined(%x: !heads) -> !rows {
  %split = "ttir.permute"(%x) {permutation = [0, 2, 1, 3]} : (!heads) -> !split
  %y = "ttir.reshape"(%split) : (!split) -> !rows
  return %y : !rows
}
