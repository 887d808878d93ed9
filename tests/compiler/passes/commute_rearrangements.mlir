// RUN: tensim-opt --flatten-windows --canonicalize --commute-rearrangements %s | FileCheck %s

// CHECK-LABEL: @residual_block
// CHECK: %[[FIRST:.*]] = "plan.conv2d"
// CHECK-NOT: x7x7x
// CHECK: %[[BIASED:.*]] = "ttir.add"(%[[FIRST]], {{.*}} (tensor<1x1x98x32xbf16>, tensor<1x1x1x32xbf16>)
// CHECK: %[[ACTIVE:.*]] = "ttir.relu"(%[[BIASED]])
// CHECK: %[[SECOND:.*]] = "plan.conv2d"(%[[ACTIVE]],
// CHECK: %[[SUM:.*]] = "ttir.add"(%[[SECOND]], %[[ACTIVE]])
// CHECK: "ttir.reshape"(%[[SUM]])
// CHECK: "ttir.permute"
func.func @residual_block(
    %x: tensor<2x32x7x7xbf16>,
    %w: tensor<32x32x1x1xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %bias: tensor<32x1x1xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}
) -> tensor<2x32x7x7xbf16> {
  %first = "ttir.conv2d"(%x, %w) <{channel_dim = 1, height_dim = 2, width_dim = 3}>
      : (tensor<2x32x7x7xbf16>, tensor<32x32x1x1xbf16>) -> tensor<2x32x7x7xbf16>
  %biased = "ttir.add"(%first, %bias) : (tensor<2x32x7x7xbf16>, tensor<32x1x1xbf16>) -> tensor<2x32x7x7xbf16>
  %active = "ttir.relu"(%biased) : (tensor<2x32x7x7xbf16>) -> tensor<2x32x7x7xbf16>
  %second = "ttir.conv2d"(%active, %w) <{channel_dim = 1, height_dim = 2, width_dim = 3}>
      : (tensor<2x32x7x7xbf16>, tensor<32x32x1x1xbf16>) -> tensor<2x32x7x7xbf16>
  %sum = "ttir.add"(%second, %active) : (tensor<2x32x7x7xbf16>, tensor<2x32x7x7xbf16>) -> tensor<2x32x7x7xbf16>
  return %sum : tensor<2x32x7x7xbf16>
}

// CHECK-LABEL: @through_slice_pad_and_concat
// CHECK-NEXT: "ttir.slice_static"(%arg0) <{begins = array<i64: 0, 0, 32>, ends = array<i64: 2, 6, 64>
// CHECK-NEXT: "ttir.concat"{{.*}} <{dim = 2 : i64}>
// CHECK-NEXT: "ttir.pad"{{.*}}padding = array<i64: 0, 0, 1, 2, 0, 0>
// CHECK-NEXT: return
func.func @through_slice_pad_and_concat(%x: tensor<2x6x64xbf16>) -> tensor<2x9x96xbf16> {
  %0 = "ttir.permute"(%x) <{permutation = array<i64: 2, 0, 1>}> : (tensor<2x6x64xbf16>) -> tensor<64x2x6xbf16>
  %1 = "ttir.slice_static"(%0) <{begins = [32, 0, 0], ends = [64, 2, 6], step = [1, 1, 1]}>
      : (tensor<64x2x6xbf16>) -> tensor<32x2x6xbf16>
  %2 = "ttir.concat"(%0, %1) <{dim = 0 : si32}> : (tensor<64x2x6xbf16>, tensor<32x2x6xbf16>) -> tensor<96x2x6xbf16>
  %3 = "ttir.pad"(%2) <{padding = array<i32: 0, 0, 0, 0, 1, 2>, value = 0.0 : f32}>
      : (tensor<96x2x6xbf16>) -> tensor<96x2x9xbf16>
  %4 = "ttir.permute"(%3) <{permutation = array<i64: 1, 2, 0>}> : (tensor<96x2x9xbf16>) -> tensor<2x9x96xbf16>
  return %4 : tensor<2x9x96xbf16>
}

// Flattened, the rows would mix the samples, each of which has its own scale.
// CHECK-LABEL: @partial_broadcast_blocks_a_reshape
// CHECK: "ttir.multiply"{{.*}} (tensor<2x7x32xbf16>, tensor<2x1x32xbf16>)
func.func @partial_broadcast_blocks_a_reshape(
    %x: tensor<14x32xbf16>, %scale: tensor<2x1x32xbf16>
) -> tensor<14x32xbf16> {
  %0 = "ttir.reshape"(%x) : (tensor<14x32xbf16>) -> tensor<2x7x32xbf16>
  %1 = "ttir.multiply"(%0, %scale) : (tensor<2x7x32xbf16>, tensor<2x1x32xbf16>) -> tensor<2x7x32xbf16>
  %2 = "ttir.reshape"(%1) : (tensor<2x7x32xbf16>) -> tensor<14x32xbf16>
  return %2 : tensor<14x32xbf16>
}

// CHECK-LABEL: @nothing_to_cancel
// CHECK-NEXT: "ttir.reshape"
// CHECK-NEXT: "ttir.relu"
func.func @nothing_to_cancel(%x: tensor<32x64xbf16>) -> tensor<32x1x64xbf16> {
  %0 = "ttir.reshape"(%x) : (tensor<32x64xbf16>) -> tensor<32x1x64xbf16>
  %1 = "ttir.relu"(%0) : (tensor<32x1x64xbf16>) -> tensor<32x1x64xbf16>
  return %1 : tensor<32x1x64xbf16>
}
