// RUN: tensim-opt --wrap-integers --narrow-types %s | FileCheck %s

// CHECK-LABEL: @only_arithmetic_wraps
// CHECK-NEXT: "ttir.maximum"
// CHECK-NEXT: "ttir.multiply"
// CHECK-NEXT: fill_value = 2.55{{0*}}e+02
// CHECK-NEXT: "ttir.bitwise_and"
// CHECK: "ttir.bitwise_xor"
// CHECK: %[[WRAPPED:.*]] = "ttir.add"
// CHECK-NEXT: return %[[WRAPPED]]
func.func @only_arithmetic_wraps(%a: tensor<8xi8>, %b: tensor<8xi8>) -> tensor<8xi8> {
  %larger = "ttir.maximum"(%a, %b) : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  %y = "ttir.multiply"(%larger, %b) : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  return %y : tensor<8xi8>
}

// CHECK-LABEL: @what_is_clamped_fits
// CHECK-NOT: bitwise_and
func.func @what_is_clamped_fits(%x: tensor<8xf32>) -> tensor<8xi8> {
  %clamped = "ttir.clamp_scalar"(%x) <{min = -128.0, max = 127.0}> : (tensor<8xf32>) -> tensor<8xf32>
  %y = "ttir.typecast"(%clamped) : (tensor<8xf32>) -> tensor<8xi8>
  return %y : tensor<8xi8>
}

// CHECK-LABEL: @int32_wraps_beside_int64
// CHECK-NEXT: "ttir.add"{{.*}}ttir.has_64_bits = false
func.func @int32_wraps_beside_int64(%x: tensor<8xi32>, %wide: tensor<8xi64>) -> tensor<8xi32> {
  %y = "ttir.add"(%x, %x) : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}
