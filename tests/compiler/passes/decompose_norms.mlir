// RUN: tensim-opt --decompose-norms %s | FileCheck %s

// CHECK-LABEL: @two_normalized_dimensions
// CHECK: "ttir.layer_norm"{{.*}} normalized_shape = array<i64: 32>, operandSegmentSizes = array<i32: 1, 0, 1>
// CHECK-SAME: (tensor<2x32xbf16>, tensor<32xbf16>)
func.func @two_normalized_dimensions(%x: tensor<2x4x8xbf16>, %bias: tensor<4x8xbf16>) -> tensor<2x4x8xbf16> {
  %y = "ttir.layer_norm"(%x, %bias) <{normalized_shape = array<i64: 4, 8>, operandSegmentSizes = array<i32: 1, 0, 1>}>
      : (tensor<2x4x8xbf16>, tensor<4x8xbf16>) -> tensor<2x4x8xbf16>
  return %y : tensor<2x4x8xbf16>
}

// CHECK-LABEL: @group_norm_nchw
// CHECK: "ttir.group_norm"{{.*}}channel_dim = 3{{.*}} -> tensor<2x1x64x32xbf16>
func.func @group_norm_nchw(%x: tensor<2x32x8x8xbf16>) -> tensor<2x32x8x8xbf16> {
  %y = "ttir.group_norm"(%x) <{num_groups = 4, channel_dim = 1}> : (tensor<2x32x8x8xbf16>) -> tensor<2x32x8x8xbf16>
  return %y : tensor<2x32x8x8xbf16>
}

// CHECK-LABEL: @batch_norm_nchw
// CHECK-DAG: %[[WEIGHT:.*]] = "ttir.reshape"(%arg1)
// CHECK-DAG: %[[MEAN:.*]] = "ttir.reshape"(%arg3)
// CHECK: "plan.batch_norm"(%arg0, %[[MEAN]], %{{.*}}, %[[WEIGHT]], %
func.func @batch_norm_nchw(
    %x: tensor<2x32x8x8xbf16>,
    %weight: tensor<32xbf16>,
    %bias: tensor<32xbf16>,
    %mean: tensor<32xbf16>,
    %variance: tensor<32xbf16>
) -> tensor<2x32x8x8xbf16> {
  %y = "ttir.batch_norm_inference"(%x, %weight, %bias, %mean, %variance) <{dimension = 1 : i32, epsilon = 1.0e-5 : f32}>
      : (tensor<2x32x8x8xbf16>, tensor<32xbf16>, tensor<32xbf16>, tensor<32xbf16>, tensor<32xbf16>) -> tensor<2x32x8x8xbf16>
  return %y : tensor<2x32x8x8xbf16>
}

// CHECK-LABEL: @batch_norm_nhwc
// CHECK: "ttir.rsqrt"
// CHECK: %[[CENTRED:.*]] = "ttir.subtract"(%arg0, {{.*}} tensor<1x1x1x32xbf16>)
// CHECK: %[[SCALED:.*]] = "ttir.multiply"(%[[CENTRED]], {{.*}} tensor<1x1x1x32xbf16>)
// CHECK: "ttir.add"(%[[SCALED]],
func.func @batch_norm_nhwc(%x: tensor<2x8x8x32xbf16>, %each: tensor<32xbf16>) -> tensor<2x8x8x32xbf16> {
  %y = "ttir.batch_norm_inference"(%x, %each, %each, %each, %each) <{dimension = 3 : i32, epsilon = 1.0e-5 : f32}>
      : (tensor<2x8x8x32xbf16>, tensor<32xbf16>, tensor<32xbf16>, tensor<32xbf16>, tensor<32xbf16>) -> tensor<2x8x8x32xbf16>
  return %y : tensor<2x8x8x32xbf16>
}
