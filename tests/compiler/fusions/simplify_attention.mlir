// RUN: tensim-opt --simplify-attention %s | FileCheck %s

!heads = tensor<1x4x512x32xbf16>
!column = tensor<1x1x512x1xi32>
!row = tensor<1x1x1x512xi32>
!mask = tensor<1x1x512x512xbf16>
!number = tensor<1x1x1x1xbf16>

// CHECK-LABEL: @scales_go_into_attention
// CHECK-NEXT: "ttir.scaled_dot_product_attention"(%arg0, %arg1, %arg2, %arg3){{.*}}scale = 1.25{{0*}}e-01
// CHECK-NEXT: return
func.func @scales_go_into_attention(%q: !heads, %k: !heads, %v: !heads, %mask: !mask) -> !heads {
  %quarter = "ttir.full"() {fill_value = 0.25 : f64} : () -> !number
  %one = "ttir.full"() {fill_value = 1.0 : f64} : () -> !number
  %scaled = "ttir.multiply"(%q, %quarter) : (!heads, !number) -> !heads
  %attended = "ttir.scaled_dot_product_attention"(%scaled, %k, %v, %mask) {is_causal = false, scale = 0.5 : f64}
      : (!heads, !heads, !heads, !mask) -> !heads
  %y = "ttir.div"(%attended, %one) : (!heads, !number) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @causal_mask_of_earlier_keys
// CHECK: "ttir.scaled_dot_product_attention"(%arg0, %arg1, %arg2){{.*}}is_causal = true
func.func @causal_mask_of_earlier_keys(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %places = "ttir.arange"() {start = 0, end = 512, step = 1, arange_dimension = 0} : () -> tensor<512xi32>
  %queries = "ttir.reshape"(%places) : (tensor<512xi32>) -> !column
  %keys = "ttir.reshape"(%places) : (tensor<512xi32>) -> !row
  %shown = "ttir.le"(%keys, %queries) : (!row, !column) -> !mask
  %zero = "ttir.full"() {fill_value = 0.0 : f64} : () -> !mask
  %lowest = "ttir.full"() {fill_value = -1.0e30 : f64} : () -> !mask
  %mask = "ttir.where"(%shown, %zero, %lowest) : (!mask, !mask, !mask) -> !mask
  %y = "ttir.scaled_dot_product_attention"(%q, %k, %v, %mask) {is_causal = false}
      : (!heads, !heads, !heads, !mask) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @causal_mask_with_a_window
// CHECK: "ttir.scaled_dot_product_attention"(%arg0, %arg1, %arg2){{.*}}sliding_window_size = 100
func.func @causal_mask_with_a_window(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %places = "ttir.arange"() {start = 0, end = 512, step = 1, arange_dimension = 0} : () -> tensor<512xi32>
  %queries = "ttir.reshape"(%places) : (tensor<512xi32>) -> !column
  %keys = "ttir.reshape"(%places) : (tensor<512xi32>) -> !row
  %window = "ttir.full"() {fill_value = 100.0 : f64} : () -> !row
  %last = "ttir.add"(%keys, %window) : (!row, !row) -> !row
  %near = "ttir.lt"(%queries, %last) : (!column, !row) -> !mask
  %earlier = "ttir.le"(%keys, %queries) : (!row, !column) -> !mask
  %shown = "ttir.logical_and"(%near, %earlier) : (!mask, !mask) -> !mask
  %zero = "ttir.full"() {fill_value = 0.0 : f64} : () -> !mask
  %lowest = "ttir.full"() {fill_value = -1.0e30 : f64} : () -> !mask
  %mask = "ttir.where"(%shown, %zero, %lowest) : (!mask, !mask, !mask) -> !mask
  %y = "ttir.scaled_dot_product_attention"(%q, %k, %v, %mask) {is_causal = false}
      : (!heads, !heads, !heads, !mask) -> !heads
  return %y : !heads
}

// CHECK-LABEL: @keeps_a_mask_of_later_keys
// CHECK: "ttir.scaled_dot_product_attention"(%arg0, %arg1, %arg2, %{{.*}}is_causal = false
func.func @keeps_a_mask_of_later_keys(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %places = "ttir.arange"() {start = 0, end = 512, step = 1, arange_dimension = 0} : () -> tensor<512xi32>
  %queries = "ttir.reshape"(%places) : (tensor<512xi32>) -> !column
  %keys = "ttir.reshape"(%places) : (tensor<512xi32>) -> !row
  %shown = "ttir.ge"(%keys, %queries) : (!row, !column) -> !mask
  %zero = "ttir.full"() {fill_value = 0.0 : f64} : () -> !mask
  %lowest = "ttir.full"() {fill_value = -1.0e30 : f64} : () -> !mask
  %mask = "ttir.where"(%shown, %zero, %lowest) : (!mask, !mask, !mask) -> !mask
  %y = "ttir.scaled_dot_product_attention"(%q, %k, %v, %mask) {is_causal = false}
      : (!heads, !heads, !heads, !mask) -> !heads
  return %y : !heads
}
