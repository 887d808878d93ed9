// RUN: tensim-opt --level-1 %s | FileCheck %s

#parameter = #ttcore.argument_type<parameter>
!x = tensor<64x128xbf16>
!image = tensor<2x32x32x32xbf16>
!row = tensor<32xbf16>

// CHECK-LABEL: @bias_of_a_product
// CHECK-NEXT: "plan.linear"(%arg0, %arg1, %arg2)
// CHECK-NEXT: return
func.func @bias_of_a_product(
    %x: !x,
    %weight: tensor<128x128xbf16> {ttcore.argument_type = #parameter},
    %bias: tensor<128xbf16> {ttcore.argument_type = #parameter}) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, tensor<128x128xbf16>) -> !x
  %y = "ttir.add"(%product, %bias) : (!x, tensor<128xbf16>) -> !x
  return %y : !x
}

// CHECK-LABEL: @batch_norm_of_a_convolution
// CHECK: "plan.conv2d"(%{{.*}}, %{{.*}}, %{{.*}})
// CHECK-NOT: plan.multiply
// CHECK-NOT: plan.add
// CHECK-NOT: batch_norm
func.func @batch_norm_of_a_convolution(
    %x: !image,
    %weight: tensor<32x32x3x3xbf16> {ttcore.argument_type = #parameter},
    %scale: !row {ttcore.argument_type = #parameter},
    %shift: !row {ttcore.argument_type = #parameter},
    %mean: !row {ttcore.argument_type = #parameter},
    %spread: !row {ttcore.argument_type = #parameter}) -> !image {
  %convolved = "ttir.conv2d"(%x, %weight) {padding = [1]} : (!image, tensor<32x32x3x3xbf16>) -> !image
  %variance = "ttir.exp"(%spread) : (!row) -> !row
  %y = "ttir.batch_norm_inference"(%convolved, %scale, %shift, %mean, %variance) {epsilon = 1.0e-5, dimension = 3}
      : (!image, !row, !row, !row, !row) -> !image
  return %y : !image
}

// CHECK-LABEL: @keeps_a_scale_that_changes
// CHECK-NEXT: "plan.matmul"
// CHECK-NEXT: "plan.multiply"
func.func @keeps_a_scale_that_changes(
    %x: !x,
    %weight: tensor<128x128xbf16> {ttcore.argument_type = #parameter},
    %scale: tensor<128xbf16>) -> !x {
  %product = "ttir.matmul"(%x, %weight) : (!x, tensor<128x128xbf16>) -> !x
  %y = "ttir.multiply"(%product, %scale) : (!x, tensor<128xbf16>) -> !x
  return %y : !x
}

// CHECK-LABEL: @pointwise_conv_is_a_product
// CHECK-NOT: plan.conv2d
// CHECK: "plan.matmul"
func.func @pointwise_conv_is_a_product(
    %x: !image,
    %weight: tensor<32x32x1x1xbf16> {ttcore.argument_type = #parameter}) -> !image {
  %y = "ttir.conv2d"(%x, %weight) : (!image, tensor<32x32x1x1xbf16>) -> !image
  return %y : !image
}

// CHECK-LABEL: @bias_of_each_head
// CHECK: "plan.linear"
// CHECK-NOT: plan.add
func.func @bias_of_each_head(%x: tensor<32x64xbf16>, %w: tensor<64x64xbf16>, %b: tensor<1x2x32xbf16>)
    -> tensor<32x2x32xbf16> {
  %product = "ttir.matmul"(%x, %w) : (tensor<32x64xbf16>, tensor<64x64xbf16>) -> tensor<32x64xbf16>
  %heads = "ttir.reshape"(%product) : (tensor<32x64xbf16>) -> tensor<32x2x32xbf16>
  %y = "ttir.add"(%heads, %b) : (tensor<32x2x32xbf16>, tensor<1x2x32xbf16>) -> tensor<32x2x32xbf16>
  return %y : tensor<32x2x32xbf16>
}
