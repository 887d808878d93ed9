// RUN: tensim-opt --decompose-attention %s | FileCheck %s

// CHECK-LABEL: @float32_with_a_row_mask
// CHECK: "ttir.broadcast"{{.*}} -> tensor<1x1x64x64x
// CHECK: "ttir.scaled_dot_product_attention"{{.*}} tensor<1x1x64x64xbf16>) -> tensor<1x4x64x32xbf16>
// CHECK: "ttir.typecast"{{.*}} -> tensor<1x4x64x32xf32>
func.func @float32_with_a_row_mask(%x: tensor<1x4x64x32xf32>, %mask: tensor<1x1x1x64xbf16>) -> tensor<1x4x64x32xf32> {
  %y = "ttir.scaled_dot_product_attention"(%x, %x, %x, %mask) <{is_causal = false}>
      : (tensor<1x4x64x32xf32>, tensor<1x4x64x32xf32>, tensor<1x4x64x32xf32>, tensor<1x1x1x64xbf16>) -> tensor<1x4x64x32xf32>
  return %y : tensor<1x4x64x32xf32>
}

// CHECK-LABEL: @float32_mask_of_unknown_numbers
// CHECK-NOT: bf16
// CHECK: "ttir.add"(%{{.*}}, %arg1)
// CHECK-NEXT: "ttir.softmax"
// CHECK-NOT: bf16
// CHECK: return
func.func @float32_mask_of_unknown_numbers(%x: tensor<1x4x64x32xf32>, %mask: tensor<1x1x1x64xf32>) -> tensor<1x4x64x32xf32> {
  %y = "ttir.scaled_dot_product_attention"(%x, %x, %x, %mask) <{is_causal = false}>
      : (tensor<1x4x64x32xf32>, tensor<1x4x64x32xf32>, tensor<1x4x64x32xf32>, tensor<1x1x1x64xf32>) -> tensor<1x4x64x32xf32>
  return %y : tensor<1x4x64x32xf32>
}

// CHECK-LABEL: @heads_that_are_not_whole_tiles
// CHECK: begins = array<i64: 0, 0, 0>
// CHECK: begins = array<i64: 0, 0, 40>
// CHECK: permutation = array<i64: 0, 2, 3, 1>
// CHECK: begins = array<i64: 0, 0, 80>
// CHECK-NOT: _heads
func.func @heads_that_are_not_whole_tiles(
    %x: tensor<1x8x120xbf16>
) -> (tensor<1x2x8x20xbf16>, tensor<1x2x20x8xbf16>, tensor<1x8x40xbf16>) {
  %q, %k, %v = "ttir.split_query_key_value_and_split_heads"(%x) <{num_heads = 2 : ui32, transpose_key = true}>
      : (tensor<1x8x120xbf16>) -> (tensor<1x2x8x20xbf16>, tensor<1x2x20x8xbf16>, tensor<1x2x8x20xbf16>)
  %joined = "ttir.concatenate_heads"(%v) : (tensor<1x2x8x20xbf16>) -> tensor<1x8x40xbf16>
  return %q, %k, %joined : tensor<1x2x8x20xbf16>, tensor<1x2x20x8xbf16>, tensor<1x8x40xbf16>
}

// CHECK-LABEL: @caches
// CHECK: %[[FIRST:.*]] = "ttir.fill_cache"(%arg0, {{.*}}batch_offset = 0
// CHECK: "ttir.fill_cache"(%[[FIRST]], {{.*}}batch_offset = 1
// CHECK: "ttir.update_cache"{{.*}} tensor<1x4x2x32xbf16>,
func.func @caches(
    %cache: tensor<2x4x64x32xbf16>,
    %prompt: tensor<2x4x8x32xbf16>,
    %token: tensor<2x4x1x32xbf16>,
    %position: tensor<1xi32>
) -> tensor<2x4x64x32xbf16> {
  %filled = "ttir.fill_cache"(%cache, %prompt)
      : (tensor<2x4x64x32xbf16>, tensor<2x4x8x32xbf16>) -> tensor<2x4x64x32xbf16>
  %updated = "ttir.update_cache"(%filled, %token, %position)
      : (tensor<2x4x64x32xbf16>, tensor<2x4x1x32xbf16>, tensor<1xi32>) -> tensor<2x4x64x32xbf16>
  return %updated : tensor<2x4x64x32xbf16>
}
