// RUN: tensim-opt --keep-selections-exact %s | FileCheck %s

!table = tensor<32x32xf32>
!rows = tensor<4x32xf32>

// CHECK-LABEL: @a_result_tells
// CHECK-NEXT: "ttir.embedding"{{.*}}ttir.exact
func.func @a_result_tells(%tokens: tensor<4xi32>, %table: !table) -> !rows {
  %rows = "ttir.embedding"(%tokens, %table) : (tensor<4xi32>, !table) -> !rows
  %y = "ttir.relu"(%rows) : (!rows) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @a_difference_tells
// CHECK-NEXT: "ttir.embedding"{{.*}}ttir.exact
func.func @a_difference_tells(%tokens: tensor<4xi32>, %table: !table, %x: !rows) -> !rows {
  %rows = "ttir.embedding"(%tokens, %table) : (tensor<4xi32>, !table) -> !rows
  %gaps = "ttir.subtract"(%rows, %x) : (!rows, !rows) -> !rows
  %y = "ttir.matmul"(%gaps, %table) : (!rows, !table) -> !rows
  return %y : !rows
}

// CHECK-LABEL: @a_product_and_its_residual_do_not
// CHECK-NOT: ttir.exact
func.func @a_product_and_its_residual_do_not(%tokens: tensor<4xi32>, %table: !table) -> !rows {
  %rows = "ttir.embedding"(%tokens, %table) : (tensor<4xi32>, !table) -> !rows
  %product = "ttir.matmul"(%rows, %table) : (!rows, !table) -> !rows
  %y = "ttir.add"(%rows, %product) : (!rows, !rows) -> !rows
  return %y : !rows
}
