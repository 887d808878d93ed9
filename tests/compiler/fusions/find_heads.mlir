// RUN: tensim-opt --find-heads --fuse-projections --fuse-heads --remove-redundant-ops %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<2x100x160xbf16>
!w = tensor<160x160xbf16>
!apart = tensor<2x100x4x40xbf16>
!odd = tensor<2x4x100x40xbf16>
!context = tensor<2x77x160xbf16>
!context_apart = tensor<2x77x4x40xbf16>
!context_heads = tensor<2x4x77x40xbf16>

// CHECK-LABEL: @head_padding_in_cross_attention
// CHECK-COUNT-3: "ttir.split_heads"{{.*}}x64xbf16>
// CHECK-NEXT: "ttir.scaled_dot_product_attention"{{.*}}scale = 0.158
// CHECK-NEXT: "ttir.concatenate_heads"
// CHECK: "ttir.matmul"{{.*}}(tensor<2x100x256xbf16>, tensor<256x160xbf16>)
func.func @head_padding_in_cross_attention(
    %x: !x, %context: !context,
    %wq: !w {ttcore.argument_type = #parameter}, %wk: !w {ttcore.argument_type = #parameter},
    %wv: !w {ttcore.argument_type = #parameter}, %wo: !w {ttcore.argument_type = #parameter},
    %bias: tensor<160xbf16> {ttcore.argument_type = #parameter}) -> !x {
  %small = "ttir.full"() {fill_value = 0.0078125 : f64} : () -> tensor<1x1x1xbf16>
  %slight = "ttir.multiply"(%x, %small) : (!x, tensor<1x1x1xbf16>) -> !x
  %q_rows = "ttir.matmul"(%slight, %wq) : (!x, !w) -> !x
  %k_rows = "ttir.matmul"(%context, %wk) : (!context, !w) -> !context
  %v_rows = "ttir.linear"(%context, %wv, %bias) : (!context, !w, tensor<160xbf16>) -> !context
  %q_apart = "ttir.reshape"(%q_rows) : (!x) -> !apart
  %k_apart = "ttir.reshape"(%k_rows) : (!context) -> !context_apart
  %v_apart = "ttir.reshape"(%v_rows) : (!context) -> !context_apart
  %q = "ttir.permute"(%q_apart) {permutation = [0, 2, 1, 3]} : (!apart) -> !odd
  %k = "ttir.permute"(%k_apart) {permutation = [0, 2, 1, 3]} : (!context_apart) -> !context_heads
  %v = "ttir.permute"(%v_apart) {permutation = [0, 2, 1, 3]} : (!context_apart) -> !context_heads
  %heads = "ttir.scaled_dot_product_attention"(%q, %k, %v) {is_causal = false}
      : (!odd, !context_heads, !context_heads) -> !odd
  %joined = "ttir.permute"(%heads) {permutation = [0, 2, 1, 3]} : (!odd) -> !apart
  %rows = "ttir.reshape"(%joined) : (!apart) -> !x
  %y = "ttir.matmul"(%rows, %wo) : (!x, !w) -> !x
  return %y : !x
}

// CHECK-LABEL: @head_padding_without_attention
// CHECK: "ttir.split_heads"{{.*}} -> tensor<2x4x100x64xbf16>
// CHECK-NEXT: "ttir.slice_static"
// CHECK-NEXT: return
func.func @head_padding_without_attention(%x: !x, %w: !w {ttcore.argument_type = #parameter}) -> !odd {
  %rows = "ttir.matmul"(%x, %w) : (!x, !w) -> !x
  %apart = "ttir.reshape"(%rows) : (!x) -> !apart
  %heads = "ttir.permute"(%apart) {permutation = [0, 2, 1, 3]} : (!apart) -> !odd
  return %heads : !odd
}

// CHECK-LABEL: @keeps_odd_heads_of_weights_that_change
// CHECK-NOT: ttir.split_heads
// CHECK: return
func.func @keeps_odd_heads_of_weights_that_change(%x: !x, %w: !w) -> !odd {
  %rows = "ttir.matmul"(%x, %w) : (!x, !w) -> !x
  %apart = "ttir.reshape"(%rows) : (!x) -> !apart
  %heads = "ttir.permute"(%apart) {permutation = [0, 2, 1, 3]} : (!apart) -> !odd
  return %heads : !odd
}

// CHECK-LABEL: @heads_with_query_key_and_value_side_by_side
// CHECK: "ttir.matmul"
// CHECK-NEXT: "ttir.split_query_key_value_and_split_heads"
// CHECK-NEXT: return
func.func @heads_with_query_key_and_value_side_by_side(
    %x: !x, %w: tensor<160x384xbf16> {ttcore.argument_type = #parameter})
    -> (tensor<2x4x100x32xbf16>, tensor<2x4x100x32xbf16>, tensor<2x4x100x32xbf16>) {
  %rows = "ttir.matmul"(%x, %w) : (!x, tensor<160x384xbf16>) -> tensor<2x100x384xbf16>
  %apart = "ttir.reshape"(%rows) : (tensor<2x100x384xbf16>) -> tensor<2x100x4x96xbf16>
  %all = "ttir.permute"(%apart) {permutation = [0, 2, 1, 3]} : (tensor<2x100x4x96xbf16>) -> tensor<2x4x100x96xbf16>
  %q = "ttir.slice_static"(%all) {begins = [0, 0, 0, 0], ends = [2, 4, 100, 32], step = [1, 1, 1, 1]}
      : (tensor<2x4x100x96xbf16>) -> tensor<2x4x100x32xbf16>
  %k = "ttir.slice_static"(%all) {begins = [0, 0, 0, 32], ends = [2, 4, 100, 64], step = [1, 1, 1, 1]}
      : (tensor<2x4x100x96xbf16>) -> tensor<2x4x100x32xbf16>
  %v = "ttir.slice_static"(%all) {begins = [0, 0, 0, 64], ends = [2, 4, 100, 96], step = [1, 1, 1, 1]}
      : (tensor<2x4x100x96xbf16>) -> tensor<2x4x100x32xbf16>
  return %q, %k, %v : tensor<2x4x100x32xbf16>, tensor<2x4x100x32xbf16>, tensor<2x4x100x32xbf16>
}

// CHECK-LABEL: @transposed_keys_are_split_and_then_turned
// CHECK: "ttir.split_heads"
// CHECK-NEXT: "ttir.permute"{{.*}}0, 1, 3, 2
func.func @transposed_keys_are_split_and_then_turned(%x: tensor<2x900x160xbf16>) -> tensor<2x5x32x900xbf16> {
  %apart = "ttir.reshape"(%x) : (tensor<2x900x160xbf16>) -> tensor<2x900x5x32xbf16>
  %keys = "ttir.permute"(%apart) {permutation = [0, 2, 3, 1]} : (tensor<2x900x5x32xbf16>) -> tensor<2x5x32x900xbf16>
  return %keys : tensor<2x5x32x900xbf16>
}

// CHECK-LABEL: @heads_are_split_before_their_norm
// CHECK: "ttir.split_heads"
// CHECK-NEXT: "ttir.rms_norm"
// CHECK-NEXT: return
func.func @heads_are_split_before_their_norm(%x: !x) -> tensor<2x5x100x32xbf16> {
  %apart = "ttir.reshape"(%x) : (!x) -> tensor<2x100x5x32xbf16>
  %normed = "ttir.rms_norm"(%apart) {normalized_shape = [32]} : (tensor<2x100x5x32xbf16>) -> tensor<2x100x5x32xbf16>
  %heads = "ttir.permute"(%normed) {permutation = [0, 2, 1, 3]} : (tensor<2x100x5x32xbf16>) -> tensor<2x5x100x32xbf16>
  return %heads : tensor<2x5x100x32xbf16>
}
