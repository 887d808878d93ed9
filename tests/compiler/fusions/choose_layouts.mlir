// RUN: tensim-opt --level-1 %s | FileCheck %s

// CHECK-LABEL: @row_major_around_upsampling
// CHECK: plan.conv2d
// CHECK: plan.to_layout
// CHECK-NEXT: plan.reshape
// CHECK-NEXT: plan.upsample
func.func @row_major_around_upsampling(%x: tensor<1x20x20x64xbf16>,
    %w: tensor<64x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x40x40x64xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1}
      : (tensor<1x20x20x64xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x20x20x64xbf16>
  %y = "ttir.upsample2d"(%c) {scale_factor = [2]} : (tensor<1x20x20x64xbf16>) -> tensor<1x40x40x64xbf16>
  return %y : tensor<1x40x40x64xbf16>
}
