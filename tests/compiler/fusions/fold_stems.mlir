// RUN: tensim-opt --flatten-windows --canonicalize --fold-stems %s | FileCheck %s

// CHECK-LABEL: @fold_strided_stem
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x16384x8xbf16>, tensor<1x1x256x32xbf16>
func.func @fold_strided_stem(%x: tensor<8x3x64x64xbf16>,
    %w: tensor<32x3x7x7xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<8x32x32x32xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [2], padding = [3], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<8x3x64x64xbf16>, tensor<32x3x7x7xbf16>) -> tensor<8x32x32x32xbf16>
  return %y : tensor<8x32x32x32xbf16>
}

// CHECK-LABEL: @fold_odd_height
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x16896x8x
func.func @fold_odd_height(%x: tensor<8x3x65x64xbf16>,
    %w: tensor<32x3x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<8x32x33x32xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [2], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<8x3x65x64xbf16>, tensor<32x3x3x3xbf16>) -> tensor<8x32x33x32xbf16>
  return %y : tensor<8x32x33x32xbf16>
}

// CHECK-LABEL: @pads_channels_without_a_stride
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x8192x8x
func.func @pads_channels_without_a_stride(%x: tensor<2x3x64x64xbf16>,
    %w: tensor<32x3x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<2x32x64x64xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<2x3x64x64xbf16>, tensor<32x3x3x3xbf16>) -> tensor<2x32x64x64xbf16>
  return %y : tensor<2x32x64x64xbf16>
}

// CHECK-LABEL: @fold_patches
// CHECK: "ttir.matmul"{{.*}}(tensor<1x1x32x768x
func.func @fold_patches(%x: tensor<2x3x64x64xbf16>,
    %w: tensor<32x3x16x16xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<2x32x4x4xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [16], padding = [0], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<2x3x64x64xbf16>, tensor<32x3x16x16xbf16>) -> tensor<2x32x4x4xbf16>
  return %y : tensor<2x32x4x4xbf16>
}

// CHECK-LABEL: @fold_patches_with_a_remainder
// CHECK: "ttir.matmul"{{.*}}(tensor<1x1x32x672x
func.func @fold_patches_with_a_remainder(%x: tensor<2x3x60x62xbf16>,
    %w: tensor<32x3x14x14xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<2x32x4x4xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [14], padding = [0], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<2x3x60x62xbf16>, tensor<32x3x14x14xbf16>) -> tensor<2x32x4x4xbf16>
  return %y : tensor<2x32x4x4xbf16>
}

// CHECK-LABEL: @fold_channels_last
// CHECK-SAME: tensor<8x64x192xbf16>
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x16384x8x
func.func @fold_channels_last(%x: tensor<8x64x64x3xbf16>,
    %w: tensor<32x3x7x7xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<8x32x32x32xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [2], padding = [3], dilation = [1], groups = 1}
      : (tensor<8x64x64x3xbf16>, tensor<32x3x7x7xbf16>) -> tensor<8x32x32x32xbf16>
  return %y : tensor<8x32x32x32xbf16>
}

// CHECK-LABEL: @fold_channels_last_patches
// CHECK: "ttir.matmul"{{.*}}(tensor<1x1x32x768x
func.func @fold_channels_last_patches(%x: tensor<2x64x64x3xbf16>,
    %w: tensor<32x3x16x16xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<2x4x4x32xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [16], padding = [0], dilation = [1], groups = 1}
      : (tensor<2x64x64x3xbf16>, tensor<32x3x16x16xbf16>) -> tensor<2x4x4x32xbf16>
  return %y : tensor<2x4x4x32xbf16>
}

// CHECK-LABEL: @keeps_wide_image
// CHECK: "plan.conv2d"{{.*}}(tensor<1x1x256x32x
func.func @keeps_wide_image(%x: tensor<1x32x16x16xbf16>,
    %w: tensor<32x32x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x32x8x8xbf16> {
  %y = "ttir.conv2d"(%x, %w) {stride = [2], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<1x32x16x16xbf16>, tensor<32x32x3x3xbf16>) -> tensor<1x32x8x8xbf16>
  return %y : tensor<1x32x8x8xbf16>
}
