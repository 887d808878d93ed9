// RUN: tensim-opt --decompose-functions %s | FileCheck %s

// CHECK-LABEL: @selu_is_rounded_once
// CHECK: "ttir.elu"{{.*}}parameter = 1.6732{{.*}} -> tensor<8xf32>
// CHECK: fill_value = 1.0507
// CHECK: "ttir.multiply"{{.*}} -> tensor<8xf32>
// CHECK-NEXT: "ttir.typecast"{{.*}} -> tensor<8xbf16>
func.func @selu_is_rounded_once(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %y = "ttir.selu"(%x) : (tensor<8xbf16>) -> tensor<8xbf16>
  return %y : tensor<8xbf16>
}

// CHECK-LABEL: @only_a_fixed_power_of_integers_is_a_call
// CHECK: "ttir.pow"(%arg0
// CHECK-NOT: "ttir.pow"
// CHECK-COUNT-5: "ttir.square"
// CHECK-NOT: "ttir.square"
func.func @only_a_fixed_power_of_integers_is_a_call(%x: tensor<8xi64>) -> tensor<8xi64> {
  %three = "ttir.full"() <{fill_value = 3.0}> : () -> tensor<8xi64>
  %cube = "ttir.pow"(%x, %three) : (tensor<8xi64>, tensor<8xi64>) -> tensor<8xi64>
  %y = "ttir.pow"(%cube, %x) : (tensor<8xi64>, tensor<8xi64>) -> tensor<8xi64>
  return %y : tensor<8xi64>
}
