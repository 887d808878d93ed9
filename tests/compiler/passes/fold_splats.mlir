// RUN: tensim-opt --fold-splats %s | FileCheck %s

// CHECK-LABEL: @through_shape_ops_and_casts
// CHECK-NEXT: "ttir.full"() <{fill_value = 2.000000e+00 : f64}> : () -> tensor<4x8xi32>
// CHECK-NEXT: return
func.func @through_shape_ops_and_casts() -> tensor<4x8xi32> {
  %one = "ttir.constant"() <{value = dense<2.75> : tensor<f32>}> : () -> tensor<f32>
  %matrix = "ttir.reshape"(%one) : (tensor<f32>) -> tensor<1x1xf32>
  %spread = "ttir.broadcast"(%matrix) : (tensor<1x1xf32>) -> tensor<4x8xf32>
  %integers = "ttir.typecast"(%spread) : (tensor<4x8xf32>) -> tensor<4x8xi32>
  return %integers : tensor<4x8xi32>
}

// bf16 has 8 significant bits.
// CHECK-LABEL: @rounds_to_the_type
// CHECK-NEXT: fill_value = 2.560000e+02
func.func @rounds_to_the_type() -> tensor<4xbf16> {
  %full = "ttir.full"() <{fill_value = 257 : i32}> : () -> tensor<4xbf16>
  return %full : tensor<4xbf16>
}

// CHECK-LABEL: @keeps_other_constants
// CHECK-NEXT: "ttir.constant"
func.func @keeps_other_constants() -> tensor<2xf32> {
  %list = "ttir.constant"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  return %list : tensor<2xf32>
}

// CHECK-LABEL: @it_canonicalizes_as_it_goes
// CHECK-NEXT: "ttir.reshape"(%arg0) : (tensor<2x6xbf16>) -> tensor<12xbf16>
// CHECK-NEXT: return
func.func @it_canonicalizes_as_it_goes(%x: tensor<2x6xbf16>) -> tensor<12xbf16> {
  %0 = "ttir.reshape"(%x) : (tensor<2x6xbf16>) -> tensor<3x4xbf16>
  %1 = "ttir.typecast"(%0) : (tensor<3x4xbf16>) -> tensor<3x4xbf16>
  %2 = "ttir.reshape"(%1) : (tensor<3x4xbf16>) -> tensor<12xbf16>
  return %2 : tensor<12xbf16>
}
