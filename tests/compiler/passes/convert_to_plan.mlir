// RUN: tensim-opt --convert-to-ttnn %s | FileCheck %s

// CHECK: "plan.divide"(%arg0, %arg0)
// CHECK: "plan.clamp"{{.*}} <{max = 6.000000e+00 : f64, min = 0.000000e+00 : f64}>
// CHECK: "plan.repeat"
// CHECK: "plan.rms_norm"{{.*}} operandSegmentSizes = array<i32: 1, 1, 0>
// CHECK: "plan.transformer.concatenate_heads"
func.func @names(%x: tensor<1x1x32x32xbf16>, %weight: tensor<32xbf16>) -> tensor<1x32x128xbf16> {
  %0 = "ttir.div"(%x, %x) : (tensor<1x1x32x32xbf16>, tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  %1 = "ttir.clamp_scalar"(%0) <{min = 0 : i32, max = 6.0 : f32}> : (tensor<1x1x32x32xbf16>) -> tensor<1x1x32x32xbf16>
  %2 = "ttir.broadcast"(%1) : (tensor<1x1x32x32xbf16>) -> tensor<1x4x32x32xbf16>
  %3 = "ttir.rms_norm"(%2, %weight) <{normalized_shape = array<i64: 32>}>
      : (tensor<1x4x32x32xbf16>, tensor<32xbf16>) -> tensor<1x4x32x32xbf16>
  %4 = "ttir.concatenate_heads"(%3) : (tensor<1x4x32x32xbf16>) -> tensor<1x32x128xbf16>
  return %4 : tensor<1x32x128xbf16>
}
