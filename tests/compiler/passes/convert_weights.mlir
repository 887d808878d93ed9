// RUN: tensim-opt --convert-to-ttnn --assign-layouts --convert-weights %s | FileCheck %s --check-prefixes=CHECK,GRAPH
// RUN: tensim-opt --convert-to-ttnn --assign-layouts --convert-weights --weight-dtype=bfp4 %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OPTION

// CHECK-LABEL: @annotated
// CHECK: %[[TRANSPOSED:.*]] = "plan.permute"(%arg1)
// CHECK: %[[WEIGHT:.*]] = "plan.typecast"(%[[TRANSPOSED]]) {{.*}} -> tensor<32x32xbf16, #bfp8_tiles>
// CHECK: "plan.matmul"(%arg0, %[[WEIGHT]])
// CHECK-NEXT: "plan.add"(%{{.*}}, %arg1)
// CHECK-NEXT: "plan.matmul"(%{{.*}}, %arg0)
func.func @annotated(
    %x: tensor<32x32xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %w: tensor<32x32xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>, ttcore.weight_dtype = "bfp_bf8"}
) -> tensor<32x32xbf16> {
  %transposed = "ttir.permute"(%w) <{permutation = array<i64: 1, 0>}> : (tensor<32x32xbf16>) -> tensor<32x32xbf16>
  %0 = "ttir.matmul"(%x, %transposed) : (tensor<32x32xbf16>, tensor<32x32xbf16>) -> tensor<32x32xbf16>
  %1 = "ttir.add"(%0, %w) : (tensor<32x32xbf16>, tensor<32x32xbf16>) -> tensor<32x32xbf16>
  %2 = "ttir.matmul"(%1, %x) : (tensor<32x32xbf16>, tensor<32x32xbf16>) -> tensor<32x32xbf16>
  return %2 : tensor<32x32xbf16>
}

// GRAPH: @bare({{.*}}, %arg1: tensor<32x32xbf16, #bf16_tiles>)
// OPTION: @bare({{.*}}, %arg1: tensor<32x32xbf16, #bfp4_tiles>)
// CHECK-NEXT: "plan.matmul"(%arg0, %arg1)
func.func @bare(%x: tensor<32x32xbf16>, %w: tensor<32x32xbf16>) -> tensor<32x32xbf16> {
  %y = "ttir.matmul"(%x, %w) : (tensor<32x32xbf16>, tensor<32x32xbf16>) -> tensor<32x32xbf16>
  return %y : tensor<32x32xbf16>
}
