// RUN: tensim-opt --level-1 %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!image = tensor<4x32x12x12xbf16>
!weight = tensor<32x32x3x3xbf16>
!row = tensor<32xbf16>

// As in DenseNet, or a ResNet that activates first.
// CHECK-LABEL: @channels_last_through_a_batch_norm
// CHECK: plan.conv2d
// CHECK-NOT: plan.permute
// CHECK-NOT: plan.batch_norm
// CHECK: plan.conv2d
func.func @channels_last_through_a_batch_norm(%x: !image, %w: !weight {ttcore.argument_type = #parameter},
    %scale: !row {ttcore.argument_type = #parameter}, %shift: !row {ttcore.argument_type = #parameter},
    %mean: !row {ttcore.argument_type = #parameter}, %spread: !row {ttcore.argument_type = #parameter}) -> !image {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3} : (!image, !weight) -> !image
  %active = "ttir.relu"(%c) : (!image) -> !image
  %variance = "ttir.exp"(%spread) : (!row) -> !row
  %normed = "ttir.batch_norm_inference"(%active, %scale, %shift, %mean, %variance) {epsilon = 1.0e-5 : f32, dimension = 1 : i32}
      : (!image, !row, !row, !row, !row) -> !image
  %y = "ttir.conv2d"(%normed, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3} : (!image, !weight) -> !image
  return %y : !image
}

// CHECK-LABEL: @channels_last_through_an_excitation
// CHECK: "plan.multiply"{{.*}} -> tensor<4x1x144x32xbf16
func.func @channels_last_through_an_excitation(%x: !image, %w: !weight {ttcore.argument_type = #parameter}, %gate: tensor<4x32x1x1xbf16>) -> !image {
  %c = "ttir.conv2d"(%x, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3} : (!image, !weight) -> !image
  %scaled = "ttir.multiply"(%c, %gate) : (!image, tensor<4x32x1x1xbf16>) -> !image
  %y = "ttir.conv2d"(%scaled, %w) {stride = [1], padding = [1], dilation = [1], groups = 1,
      batch_dim = 0, channel_dim = 1, height_dim = 2, width_dim = 3} : (!image, !weight) -> !image
  return %y : !image
}
