// RUN: tensim-opt --decompose-indexing --canonicalize %s | FileCheck %s

// CHECK-LABEL: @rows
// CHECK: "ttir.embedding"(%{{.*}}, %arg0) : (tensor<1x14xui32>, tensor<100x64xbf16>) -> tensor<1x14x64xbf16>
func.func @rows(%table: tensor<100x64xbf16>, %ids: tensor<2x7xi32>) -> tensor<2x7x64xbf16> {
  %y = "ttir.gather"(%table, %ids) <{offset_dims = array<i64: 2>, collapsed_slice_dims = array<i64: 0>, operand_batching_dims = array<i64>, start_indices_batching_dims = array<i64>, start_index_map = array<i64: 0>, index_vector_dim = 2 : si64, slice_sizes = array<i64: 1, 64>}>
      : (tensor<100x64xbf16>, tensor<2x7xi32>) -> tensor<2x7x64xbf16>
  return %y : tensor<2x7x64xbf16>
}

// The row is 10 times the first index, plus the second, plus 0, 1 or 2.
// CHECK-LABEL: @windows_at_two_indices
// CHECK: fill_value = 1.000000e+01
// CHECK: "ttir.arange"() <{arange_dimension = 0 : i64, end = 3 : i64, start = 0 : i64, step = 1 : i64}>
// CHECK: "ttir.embedding"{{.*}} tensor<40x64xbf16>) -> tensor<1x15x64xbf16>
// CHECK: "ttir.permute"{{.*}} (tensor<5x3x64xbf16>) -> tensor<5x64x3xbf16>
func.func @windows_at_two_indices(%x: tensor<4x64x10xbf16>, %ids: tensor<5x2xi32>) -> tensor<5x64x3xbf16> {
  %y = "ttir.gather"(%x, %ids) <{offset_dims = array<i64: 1, 2>, collapsed_slice_dims = array<i64: 0>, operand_batching_dims = array<i64>, start_indices_batching_dims = array<i64>, start_index_map = array<i64: 0, 2>, index_vector_dim = 1 : si64, slice_sizes = array<i64: 1, 64, 3>}>
      : (tensor<4x64x10xbf16>, tensor<5x2xi32>) -> tensor<5x64x3xbf16>
  return %y : tensor<5x64x3xbf16>
}

// CHECK-LABEL: @integers_never_pass_through_a_float
// CHECK-NOT: bf16
// CHECK: "ttir.gather_dim"{{.*}} (tensor<100x4xi32>, tensor<7x4xui32>)
// CHECK-NOT: bf16
func.func @integers_never_pass_through_a_float(%ids: tensor<7xi32>, %table: tensor<100x4xi32>) -> tensor<7x4xi32> {
  %y = "ttir.embedding"(%ids, %table) : (tensor<7xi32>, tensor<100x4xi32>) -> tensor<7x4xi32>
  return %y : tensor<7x4xi32>
}

// CHECK-LABEL: @reverse
// CHECK: "ttir.arange"() <{arange_dimension = 0 : i64, end = -1 : i64, start = 5 : i64, step = -1 : i64}>
// CHECK: "ttir.embedding"{{.*}} tensor<6x4xbf16>)
func.func @reverse(%x: tensor<4x6xbf16>) -> tensor<4x6xbf16> {
  %y = "ttir.reverse"(%x) <{dimensions = array<i64: 1>}> : (tensor<4x6xbf16>) -> tensor<4x6xbf16>
  return %y : tensor<4x6xbf16>
}

// CHECK-LABEL: @scatter_rows
// CHECK: "ttir.scatter"(%arg0, %{{.*}}, %arg2) <{dim = 0 : i64}> : (tensor<100x64xbf16>, tensor<7x64xi32>,
func.func @scatter_rows(
    %x: tensor<100x64xbf16>, %ids: tensor<7x1xi32>, %new: tensor<7x64xbf16>
) -> tensor<100x64xbf16> {
  %y = "ttir.scatter"(%x, %ids, %new) <{update_window_dims = array<i32: 1>, inserted_window_dims = array<i32: 0>, input_batching_dims = array<i32>, scatter_indices_batching_dims = array<i32>, scatter_dims_to_operand_dims = array<i32: 0>, index_vector_dim = 1 : i32}>
      : (tensor<100x64xbf16>, tensor<7x1xi32>, tensor<7x64xbf16>) -> tensor<100x64xbf16>
  return %y : tensor<100x64xbf16>
}
