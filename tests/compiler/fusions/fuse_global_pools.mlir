// RUN: tensim-opt --flatten-windows --fuse-global-pools --canonicalize %s | FileCheck %s

// CHECK-LABEL: @global_pool_of_maxima
// CHECK: "ttir.max"{{.*}}(tensor<2x1x64x256x
func.func @global_pool_of_maxima(%x: tensor<2x32x8x8xbf16>,
    %w: tensor<256x32x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<2x256xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<2x32x8x8xbf16>, tensor<256x32x3x3xbf16>) -> tensor<2x256x8x8xbf16>
  %y = "ttir.max"(%c) {dim_arg = [2, 3], keep_dim = false}
      : (tensor<2x256x8x8xbf16>) -> tensor<2x256xbf16>
  return %y : tensor<2x256xbf16>
}

// CHECK-LABEL: @keeps_planes_of_an_input
// CHECK-NOT: ttir.permute
func.func @keeps_planes_of_an_input(%x: tensor<2x32x8x8xbf16>) -> tensor<2x32xbf16> {
  %y = "ttir.mean"(%x) {dim_arg = [2, 3], keep_dim = false}
      : (tensor<2x32x8x8xbf16>) -> tensor<2x32xbf16>
  return %y : tensor<2x32xbf16>
}
