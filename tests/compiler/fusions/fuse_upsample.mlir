// RUN: tensim-opt --fuse-upsample %s | FileCheck %s

// CHECK-LABEL: @upsample_by_products
// CHECK-NOT: ttir.matmul
// CHECK: "ttir.upsample2d"{{.*}} -> tensor<1x16x16x64x
func.func @upsample_by_products(%x: tensor<1x64x8x8xbf16>,
    %w: tensor<64x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x64x16x16xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<1x64x8x8xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x64x8x8xbf16>
  %at = "ttir.constant"() {value = dense<[[0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7]]> : tensor<1x16xi32>}
      : () -> tensor<1x16xi32>
  %all = "ttir.constant"() {value = dense<[[0], [1], [2], [3], [4], [5], [6], [7]]> : tensor<8x1xi32>}
      : () -> tensor<8x1xi32>
  %m = "ttir.eq"(%at, %all) : (tensor<1x16xi32>, tensor<8x1xi32>) -> tensor<8x16xbf16>
  %a = "ttir.permute"(%c) {permutation = [0, 1, 3, 2]}
      : (tensor<1x64x8x8xbf16>) -> tensor<1x64x8x8xbf16>
  %b = "ttir.matmul"(%a, %m) : (tensor<1x64x8x8xbf16>, tensor<8x16xbf16>) -> tensor<1x64x8x16xbf16>
  %d = "ttir.permute"(%b) {permutation = [0, 1, 3, 2]}
      : (tensor<1x64x8x16xbf16>) -> tensor<1x64x16x8xbf16>
  %u = "ttir.matmul"(%d, %m) : (tensor<1x64x16x8xbf16>, tensor<8x16xbf16>) -> tensor<1x64x16x16xbf16>
  %y = "ttir.conv2d"(%u, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<1x64x16x16xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x64x16x16xbf16>
  return %y : tensor<1x64x16x16xbf16>
}

// CHECK-LABEL: @keeps_other_selections
// CHECK-COUNT-2: ttir.matmul
func.func @keeps_other_selections(%x: tensor<1x64x8x8xbf16>,
    %w: tensor<64x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> tensor<1x64x16x16xbf16> {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<1x64x8x8xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x64x8x8xbf16>
  %at = "ttir.constant"() {value = dense<[[0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7]]> : tensor<1x16xi32>}
      : () -> tensor<1x16xi32>
  %all = "ttir.constant"() {value = dense<[[0], [1], [2], [3], [4], [5], [6], [7]]> : tensor<8x1xi32>}
      : () -> tensor<8x1xi32>
  %m = "ttir.eq"(%at, %all) : (tensor<1x16xi32>, tensor<8x1xi32>) -> tensor<8x16xbf16>
  %a = "ttir.permute"(%c) {permutation = [0, 1, 3, 2]}
      : (tensor<1x64x8x8xbf16>) -> tensor<1x64x8x8xbf16>
  %b = "ttir.matmul"(%a, %m) : (tensor<1x64x8x8xbf16>, tensor<8x16xbf16>) -> tensor<1x64x8x16xbf16>
  %d = "ttir.permute"(%b) {permutation = [0, 1, 3, 2]}
      : (tensor<1x64x8x16xbf16>) -> tensor<1x64x16x8xbf16>
  %u = "ttir.matmul"(%d, %m) : (tensor<1x64x16x8xbf16>, tensor<8x16xbf16>) -> tensor<1x64x16x16xbf16>
  %y = "ttir.conv2d"(%u, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3}
      : (tensor<1x64x16x16xbf16>, tensor<64x64x3x3xbf16>) -> tensor<1x64x16x16xbf16>
  return %y : tensor<1x64x16x16xbf16>
}
