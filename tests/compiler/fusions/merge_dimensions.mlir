// RUN: tensim-opt --flatten-windows --fuse-global-pools --canonicalize --merge-dimensions %s | FileCheck %s

// CHECK-LABEL: @global_pool_of_small_images
// CHECK: "plan.avg_pool2d"{{.*}}(tensor<1x1x196x256x
func.func @global_pool_of_small_images(%x: tensor<4x32x7x7xbf16>,
    %w: tensor<256x32x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<4x256xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<4x32x7x7xbf16>, tensor<256x32x3x3xbf16>) -> tensor<4x256x7x7xbf16>
  %y = "ttir.mean"(%c) {dim_arg = [2, 3], keep_dim = false}
      : (tensor<4x256x7x7xbf16>) -> tensor<4x256xbf16>
  return %y : tensor<4x256xbf16>
}

// CHECK-LABEL: @global_pool_of_sums
// CHECK: "plan.avg_pool2d"
// CHECK: ttir.multiply
func.func @global_pool_of_sums(%x: tensor<4x32x7x7xbf16>,
    %w: tensor<256x32x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<4x256xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<4x32x7x7xbf16>, tensor<256x32x3x3xbf16>) -> tensor<4x256x7x7xbf16>
  %y = "ttir.sum"(%c) {dim_arg = [2, 3], keep_dim = false}
      : (tensor<4x256x7x7xbf16>) -> tensor<4x256xbf16>
  return %y : tensor<4x256xbf16>
}

// CHECK-LABEL: @transposes_flat_pixels
// CHECK-NEXT: "ttir.permute"{{.*}} -> tensor<2x64x400x
// CHECK-NEXT: return
func.func @transposes_flat_pixels(%x: tensor<2x400x64xbf16>) -> tensor<2x64x400xbf16> {
  %a = "ttir.reshape"(%x) : (tensor<2x400x64xbf16>) -> tensor<2x20x20x64xbf16>
  %b = "ttir.permute"(%a) {permutation = [0, 3, 1, 2]}
      : (tensor<2x20x20x64xbf16>) -> tensor<2x64x20x20xbf16>
  %y = "ttir.reshape"(%b) : (tensor<2x64x20x20xbf16>) -> tensor<2x64x400xbf16>
  return %y : tensor<2x64x400xbf16>
}
