// RUN: tensim-opt --put-batch-first --find-heads --fuse-heads %s | FileCheck %s

!batch = tensor<2x100x128xbf16>
!swapped = tensor<100x2x128xbf16>
!apart = tensor<100x2x4x32xbf16>
!heads = tensor<2x4x100x32xbf16>
!w = tensor<128x128xbf16>

// CHECK-LABEL: @batch_first_around_heads
// CHECK-NOT: ttir.permute
// CHECK: "ttir.split_heads"
// CHECK-NEXT: "ttir.tanh"
// CHECK-NEXT: "ttir.concatenate_heads"
// CHECK-NEXT: "ttir.matmul"
// CHECK-NEXT: return
func.func @batch_first_around_heads(%x: !batch, %before: !w, %after: !w) -> !batch {
  %swapped = "ttir.permute"(%x) {permutation = [1, 0, 2]} : (!batch) -> !swapped
  %rows = "ttir.matmul"(%swapped, %before) : (!swapped, !w) -> !swapped
  %apart = "ttir.reshape"(%rows) : (!swapped) -> !apart
  %heads = "ttir.permute"(%apart) {permutation = [1, 2, 0, 3]} : (!apart) -> !heads
  %attended = "ttir.tanh"(%heads) : (!heads) -> !heads
  %joined = "ttir.permute"(%attended) {permutation = [2, 0, 1, 3]} : (!heads) -> !apart
  %flat = "ttir.reshape"(%joined) : (!apart) -> tensor<200x128xbf16>
  %product = "ttir.matmul"(%flat, %after) : (tensor<200x128xbf16>, !w) -> tensor<200x128xbf16>
  %result = "ttir.reshape"(%product) : (tensor<200x128xbf16>) -> !swapped
  %y = "ttir.permute"(%result) {permutation = [1, 0, 2]} : (!swapped) -> !batch
  return %y : !batch
}
