// RUN: tensim-opt --convert-to-ttnn --assign-layouts %s | FileCheck %s

// CHECK-DAG: #bf16_rows = #plan.layout<BFloat16, RowMajor, <Dram, Interleaved>>
// CHECK-DAG: #bf16_tiles = #plan.layout<BFloat16, Tile, <Dram, Interleaved>>

// CHECK: @table(%arg0: tensor<1x8xui32, #u32_rows>, %arg1: tensor<100x64xbf16, #bf16_rows>)
// CHECK-NEXT: "plan.embedding"(%arg0, %arg1) {{.*}} -> tensor<1x8x64xbf16, #bf16_tiles>
func.func @table(%ids: tensor<1x8xui32>, %table: tensor<100x64xbf16>) -> tensor<1x8x64xbf16> {
  %rows = "ttir.embedding"(%ids, %table) : (tensor<1x8xui32>, tensor<100x64xbf16>) -> tensor<1x8x64xbf16>
  return %rows : tensor<1x8x64xbf16>
}

// CHECK-LABEL: @table_with_another_user
// CHECK-NEXT: %[[ROWS:.*]] = "plan.to_layout"(%arg1) : (tensor<100x64xbf16, #bf16_tiles>) -> tensor<100x64xbf16, #bf16_rows>
// CHECK-NEXT: "plan.embedding"(%arg0, %[[ROWS]])
// CHECK-NEXT: "plan.permute"(%arg1)
func.func @table_with_another_user(
    %ids: tensor<1x8xui32>, %table: tensor<100x64xbf16>
) -> (tensor<1x8x64xbf16>, tensor<64x100xbf16>) {
  %rows = "ttir.embedding"(%ids, %table) : (tensor<1x8xui32>, tensor<100x64xbf16>) -> tensor<1x8x64xbf16>
  %head = "ttir.permute"(%table) <{permutation = array<i64: 1, 0>}> : (tensor<100x64xbf16>) -> tensor<64x100xbf16>
  return %rows, %head : tensor<1x8x64xbf16>, tensor<64x100xbf16>
}

// CHECK-LABEL: @argmax
// CHECK-NEXT: "plan.argmax"(%arg0) {{.*}} : (tensor<8x64xbf16, #bf16_rows>) -> tensor<8xui32, #u32_rows>
// CHECK-NEXT: "plan.to_layout"
// CHECK-NEXT: "plan.typecast"
func.func @argmax(%x: tensor<8x64xbf16>) -> tensor<8xi32> {
  %best = "ttir.argmax"(%x) <{dim_arg = array<i64: 1>}> : (tensor<8x64xbf16>) -> tensor<8xui32>
  %signed = "ttir.typecast"(%best) : (tensor<8xui32>) -> tensor<8xi32>
  return %signed : tensor<8xi32>
}
