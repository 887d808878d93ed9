// RUN: tensim-opt --level-0 --device=n150 %s | FileCheck %s

// 64 tiles each way, over 8x8 cores.
// CHECK-LABEL: @square
// CHECK: variant = Multicast2d, grid_x = 8, grid_y = 8, in0_block_w = 8, per_core_m = 8, per_core_n = 8,
func.func @square(%x: tensor<2048x2048xbf16>) -> tensor<2048x2048xbf16> {
  %y = "ttir.matmul"(%x, %x) : (tensor<2048x2048xbf16>, tensor<2048x2048xbf16>) -> tensor<2048x2048xbf16>
  return %y : tensor<2048x2048xbf16>
}

// CHECK-LABEL: @one_row_of_tiles
// CHECK: variant = MulticastIn0, {{.*}} per_core_m = 1, per_core_n = 2,
func.func @one_row_of_tiles(%x: tensor<32x2048xbf16>, %w: tensor<2048x4096xbf16>) -> tensor<32x4096xbf16> {
  %y = "ttir.matmul"(%x, %w) : (tensor<32x2048xbf16>, tensor<2048x4096xbf16>) -> tensor<32x4096xbf16>
  return %y : tensor<32x4096xbf16>
}
