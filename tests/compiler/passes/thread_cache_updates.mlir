// RUN: tensim-opt --thread-cache-updates --remove-redundant-ops %s | FileCheck %s

// CHECK-LABEL: @readers_before_and_after_stay_apart
// CHECK: %[[BEFORE:.*]] = "ttir.exp"(%arg0)
// CHECK: %[[ONCE:.*]] = "ttir.fill_cache"(%arg0, %arg1)
// CHECK: %[[TWICE:.*]] = "ttir.fill_cache"(%[[ONCE]], %arg1)
// CHECK: %[[AFTER:.*]] = "ttir.exp"(%[[TWICE]])
// CHECK: return %[[BEFORE]], %[[AFTER]], %[[TWICE]]
func.func @readers_before_and_after_stay_apart(
    %cache: tensor<2x4x64x32xbf16>, %new: tensor<1x4x8x32xbf16>
) -> (tensor<2x4x64x32xbf16>, tensor<2x4x64x32xbf16>, tensor<2x4x64x32xbf16>) {
  %before = "ttir.exp"(%cache) : (tensor<2x4x64x32xbf16>) -> tensor<2x4x64x32xbf16>
  %filled = "ttir.fill_cache"(%cache, %new) <{batch_offset = 0 : i32}>
      : (tensor<2x4x64x32xbf16>, tensor<1x4x8x32xbf16>) -> tensor<2x4x64x32xbf16>
  "ttir.fill_cache"(%cache, %new) <{batch_offset = 1 : i32}> : (tensor<2x4x64x32xbf16>, tensor<1x4x8x32xbf16>) -> ()
  %after = "ttir.exp"(%filled) : (tensor<2x4x64x32xbf16>) -> tensor<2x4x64x32xbf16>
  return %before, %after, %cache : tensor<2x4x64x32xbf16>, tensor<2x4x64x32xbf16>, tensor<2x4x64x32xbf16>
}
