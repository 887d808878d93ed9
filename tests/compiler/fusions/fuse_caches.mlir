// RUN: tensim-opt --fuse-caches %s | FileCheck %s

!cache = tensor<2x4x128x64xbf16>

// CHECK-LABEL: @kv_cache_takes_one_position
// CHECK: "ttir.update_cache"(%arg0, %arg2
// CHECK-NOT: ttir.scatter
func.func @kv_cache_takes_one_position(
    %cache: !cache,
    %positions: tensor<1x1x1x1xi32>,
    %new: tensor<2x4x1x64xbf16>) -> !cache {
  %indices = "ttir.broadcast"(%positions) : (tensor<1x1x1x1xi32>) -> tensor<2x4x1x64xi32>
  %y = "ttir.scatter"(%cache, %indices, %new) {dim = 2}
      : (!cache, tensor<2x4x1x64xi32>, tensor<2x4x1x64xbf16>) -> !cache
  return %y : !cache
}

// CHECK-LABEL: @kv_cache_takes_a_prompt
// CHECK: "ttir.fill_cache"(%arg0, %arg2
// CHECK-NOT: ttir.scatter
func.func @kv_cache_takes_a_prompt(
    %cache: !cache,
    %positions: tensor<1x1x32x1xi32>,
    %new: tensor<2x4x32x64xbf16>) -> !cache {
  %indices = "ttir.broadcast"(%positions) : (tensor<1x1x32x1xi32>) -> tensor<2x4x32x64xi32>
  %y = "ttir.scatter"(%cache, %indices, %new) {dim = 2}
      : (!cache, tensor<2x4x32x64xi32>, tensor<2x4x32x64xbf16>) -> !cache
  return %y : !cache
}

// CHECK-LABEL: @keeps_a_cache_that_is_read_as_it_was
// CHECK-NOT: update_cache
func.func @keeps_a_cache_that_is_read_as_it_was(
    %cache: !cache,
    %positions: tensor<1x1x1x1xi32>,
    %new: tensor<2x4x1x64xbf16>) -> (!cache, !cache) {
  %indices = "ttir.broadcast"(%positions) : (tensor<1x1x1x1xi32>) -> tensor<2x4x1x64xi32>
  %y = "ttir.scatter"(%cache, %indices, %new) {dim = 2}
      : (!cache, tensor<2x4x1x64xi32>, tensor<2x4x1x64xbf16>) -> !cache
  %old = "ttir.neg"(%cache) : (!cache) -> !cache
  return %y, %old : !cache, !cache
}
