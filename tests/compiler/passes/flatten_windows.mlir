// RUN: tensim-opt --flatten-windows %s | FileCheck %s

// A window row is 3 pixels of 8 padded channels, which fills one tile.
// CHECK-LABEL: @nchw
// CHECK: "ttir.permute"(%arg0) <{permutation = array<i64: 0, 2, 3, 1>}>
// CHECK: "plan.prepare_conv_weights"(%arg1) {{.*}} -> tensor<1x1x96x16xbf16>
// CHECK: "plan.conv2d"{{.*}} height = #plan.window_axis<input = 10, kernel = 3, stride = 2, dilation = 1, pad_before = 1, pad_after = 2>
// CHECK-SAME: width = #plan.window_axis<input = 12, kernel = 3, stride = 1, dilation = 1, pad_before = 0, pad_after = 1>
// CHECK-SAME: (tensor<1x1x240x3xbf16>, tensor<1x1x96x16xbf16>, tensor<1x1x1x16xbf16>) -> tensor<1x1x132x16xbf16>
// CHECK: "ttir.permute"{{.*}} array<i64: 0, 3, 1, 2>
func.func @nchw(
    %x: tensor<2x3x10x12xbf16>, %w: tensor<16x3x3x3xbf16>, %b: tensor<1x16x1x1xbf16>
) -> tensor<2x16x6x11xbf16> {
  %y = "ttir.conv2d"(%x, %w, %b) <{stride = array<i32: 2, 1>, padding = array<i32: 1, 0, 2, 1>, channel_dim = 1, height_dim = 2, width_dim = 3}>
      : (tensor<2x3x10x12xbf16>, tensor<16x3x3x3xbf16>, tensor<1x16x1x1xbf16>) -> tensor<2x16x6x11xbf16>
  return %y : tensor<2x16x6x11xbf16>
}

// CHECK-LABEL: @transposed
// CHECK: "plan.prepare_conv_transpose2d_weights"(%arg1) <{groups = 1 : i64, mirror_kernel = true}>
// CHECK: "plan.conv_transpose2d"{{.*}}<input = 15, kernel = 3, stride = 1, dilation = 1, pad_before = 1, pad_after = 2>
func.func @transposed(%x: tensor<1x8x8x32xbf16>, %w: tensor<32x16x3x3xbf16>) -> tensor<1x16x16x16xbf16> {
  %y = "ttir.conv_transpose2d"(%x, %w) <{stride = 2 : i32, padding = 1 : i32, output_padding = 1 : i32}>
      : (tensor<1x8x8x32xbf16>, tensor<32x16x3x3xbf16>) -> tensor<1x16x16x16xbf16>
  return %y : tensor<1x16x16x16xbf16>
}

// CHECK-LABEL: @one_dimension
// CHECK: "plan.conv2d"{{.*}} height = #plan.window_axis<input = 1, kernel = 1,{{.*}} width = #plan.window_axis<input = 100, kernel = 5,
func.func @one_dimension(%x: tensor<1x100x8xbf16>, %w: tensor<16x8x5xbf16>) -> tensor<1x96x16xbf16> {
  %y = "ttir.conv1d"(%x, %w) : (tensor<1x100x8xbf16>, tensor<16x8x5xbf16>) -> tensor<1x96x16xbf16>
  return %y : tensor<1x96x16xbf16>
}

// CHECK-LABEL: @ceil_mode_pads_the_far_side
// CHECK: "plan.max_pool2d"{{.*}}<input = 8, kernel = 3, stride = 2, dilation = 1, pad_before = 0, pad_after = 1>
func.func @ceil_mode_pads_the_far_side(%x: tensor<1x8x8x32xbf16>) -> tensor<1x4x4x32xbf16> {
  %y = "ttir.max_pool2d"(%x) <{kernel = 3 : i32, stride = 2 : i32, ceil_mode = true}>
      : (tensor<1x8x8x32xbf16>) -> tensor<1x4x4x32xbf16>
  return %y : tensor<1x4x4x32xbf16>
}

// CHECK-LABEL: @sum_over_a_window
// CHECK: "plan.avg_pool2d"{{.*}} (tensor<1x1x64x32xbf16>) -> tensor<1x1x16x32xbf16>
// CHECK: fill_value = 4.0
// CHECK: "ttir.multiply"
func.func @sum_over_a_window(%x: tensor<1x32x8x8xbf16>) -> tensor<1x32x4x4xbf16> {
  %y = "ttir.pooling"(%x) <{pooling_method = #ttir<pooling_method Sum>, window_dimensions = array<i64: 1, 1, 2, 2>, window_strides = array<i64: 1, 1, 2, 2>, base_dilations = array<i64: 1, 1, 1, 1>, window_dilations = array<i64: 1, 1, 1, 1>, padding = array<i64: 0, 0, 0, 0, 0, 0, 0, 0>}>
      : (tensor<1x32x8x8xbf16>) -> tensor<1x32x4x4xbf16>
  return %y : tensor<1x32x4x4xbf16>
}
