// RUN: tensim-opt --ungroup-queries --fuse-attention --canonicalize --shape-attention %s | FileCheck %s

!rows = tensor<2x2x384x32xbf16>
!scores = tensor<2x2x384x128xbf16>
!by_query = tensor<2x2x128x3x128xbf16>
!by_group = tensor<3x2x2x128x128xbf16>

// CHECK-LABEL: @grouped_queries_as_in_jax
// CHECK: "ttir.scaled_dot_product_attention"{{.*}}(tensor<2x6x128x32xbf16>, tensor<2x2x128x32xbf16>, tensor<2x2x128x32xbf16>
func.func @grouped_queries_as_in_jax(%q: !rows, %k: tensor<2x2x32x128xbf16>, %v: tensor<2x2x128x32xbf16>,
                                     %bias: tensor<3x1x2x128x128xbf16>) -> !rows {
  %scores = "ttir.matmul"(%q, %k) : (!rows, tensor<2x2x32x128xbf16>) -> !scores
  %apart = "ttir.reshape"(%scores) : (!scores) -> !by_query
  %scale = "ttir.full"() {fill_value = 0.125 : f64} : () -> tensor<1x1x1x1x1xbf16>
  %scaled = "ttir.multiply"(%apart, %scale) : (!by_query, tensor<1x1x1x1x1xbf16>) -> !by_query
  %grouped = "ttir.permute"(%scaled) {permutation = [3, 0, 1, 2, 4]} : (!by_query) -> !by_group
  %biased = "ttir.add"(%grouped, %bias) : (!by_group, tensor<3x1x2x128x128xbf16>) -> !by_group
  %weights = "ttir.softmax"(%biased) {dimension = 4, numericStable = true} : (!by_group) -> !by_group
  %by_key = "ttir.permute"(%weights) {permutation = [1, 2, 0, 3, 4]} : (!by_group) -> tensor<2x2x3x128x128xbf16>
  %flat = "ttir.reshape"(%by_key) : (tensor<2x2x3x128x128xbf16>) -> !scores
  %y = "ttir.matmul"(%flat, %v) : (!scores, tensor<2x2x128x32xbf16>) -> !rows
  return %y : !rows
}
