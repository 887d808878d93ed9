// RUN: tensim-opt --batch-rows %s | FileCheck %s

!batch = tensor<2x50x256xbf16>
!rows = tensor<100x256xbf16>

// CHECK-LABEL: @batched_rows_that_end_within_a_tile
// CHECK-NEXT: "ttir.matmul"(%arg0, %arg1)
// CHECK-NEXT: "ttir.softmax"
func.func @batched_rows_that_end_within_a_tile(%x: !batch, %w: tensor<256x256xbf16>) -> !batch {
  %rows = "ttir.reshape"(%x) : (!batch) -> !rows
  %product = "ttir.matmul"(%rows, %w) : (!rows, tensor<256x256xbf16>) -> !rows
  %batch = "ttir.reshape"(%product) : (!rows) -> !batch
  %y = "ttir.softmax"(%batch) {dimension = 1, numericStable = true} : (!batch) -> !batch
  return %y : !batch
}
