// RUN: tensim-opt --fuse-softmax %s | FileCheck %s

!x = tensor<64x128xbf16>
!column = tensor<64x1xbf16>

// CHECK-LABEL: @softmax_of_rows
// CHECK-NEXT: "ttir.softmax"(%arg0) <{dimension = 1
// CHECK-NEXT: return
func.func @softmax_of_rows(%x: !x) -> !x {
  %largest = "ttir.max"(%x) {dim_arg = [1], keep_dim = true} : (!x) -> !column
  %shifted = "ttir.subtract"(%x, %largest) : (!x, !column) -> !x
  %exp = "ttir.exp"(%shifted) : (!x) -> !x
  %total = "ttir.sum"(%exp) {dim_arg = [1], keep_dim = true} : (!x) -> !column
  %y = "ttir.div"(%exp, %total) : (!x, !column) -> !x
  return %y : !x
}

// CHECK-LABEL: @keeps_a_sum_of_something_else
// CHECK-NOT: ttir.softmax
func.func @keeps_a_sum_of_something_else(%x: !x, %other: !x) -> !x {
  %exp = "ttir.exp"(%x) : (!x) -> !x
  %more = "ttir.exp"(%other) : (!x) -> !x
  %total = "ttir.sum"(%more) {dim_arg = [1], keep_dim = true} : (!x) -> !column
  %y = "ttir.div"(%exp, %total) : (!x, !column) -> !x
  return %y : !x
}
