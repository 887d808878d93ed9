// RUN: tensim-opt --convert-to-ttnn --use-scalar-operands %s | FileCheck %s

// CHECK: %[[TWO:.*]] = "plan.full"
// CHECK: "plan.multiply"(%arg0) <{scalar = 2.000000e+00 : f64}>
// CHECK: %[[ABOVE:.*]] = "plan.gt"(%arg0) <{scalar = 2.000000e+00 : f64}>
// CHECK: "plan.subtract"(%[[TWO]], %arg0)
// CHECK: "plan.where"(%[[ABOVE]], %arg0) <{if_false = 2.000000e+00 : f64}>
func.func @numbers(%x: tensor<4x8xbf16>) -> (tensor<4x8xbf16>, tensor<4x8xbf16>, tensor<4x8xbf16>) {
  %two = "ttir.full"() <{fill_value = 2.0 : f32}> : () -> tensor<1x1xbf16>
  %doubled = "ttir.multiply"(%x, %two) : (tensor<4x8xbf16>, tensor<1x1xbf16>) -> tensor<4x8xbf16>
  %above = "ttir.lt"(%two, %x) : (tensor<1x1xbf16>, tensor<4x8xbf16>) -> tensor<4x8xbf16>
  %rest = "ttir.subtract"(%two, %x) : (tensor<1x1xbf16>, tensor<4x8xbf16>) -> tensor<4x8xbf16>
  %floored = "ttir.where"(%above, %x, %two)
      : (tensor<4x8xbf16>, tensor<4x8xbf16>, tensor<1x1xbf16>) -> tensor<4x8xbf16>
  return %doubled, %rest, %floored : tensor<4x8xbf16>, tensor<4x8xbf16>, tensor<4x8xbf16>
}
