// RUN: tensim-opt --flatten-rows %s | FileCheck %s

// CHECK-LABEL: @flat_rows_of_a_batch
// CHECK: "ttir.linear"{{.*}} -> tensor<1024x768xbf16>
func.func @flat_rows_of_a_batch(%x: tensor<4x256x1024xbf16>, %w: tensor<1024x768xbf16>, %b: tensor<1x1x768xbf16>)
    -> tensor<4x256x768xbf16> {
  %y = "ttir.linear"(%x, %w, %b)
      : (tensor<4x256x1024xbf16>, tensor<1024x768xbf16>, tensor<1x1x768xbf16>) -> tensor<4x256x768xbf16>
  return %y : tensor<4x256x768xbf16>
}

// CHECK-LABEL: @keeps_rows_that_end_within_a_tile
// CHECK-NOT: ttir.reshape
func.func @keeps_rows_that_end_within_a_tile(%x: tensor<4x50x64xbf16>, %w: tensor<64x64xbf16>) -> tensor<4x50x64xbf16> {
  %y = "ttir.matmul"(%x, %w) : (tensor<4x50x64xbf16>, tensor<64x64xbf16>) -> tensor<4x50x64xbf16>
  return %y : tensor<4x50x64xbf16>
}
