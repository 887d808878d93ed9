// RUN: tensim-opt %s | FileCheck %s --implicit-check-not=empty

// CHECK-LABEL: @destinations
// CHECK-NEXT: "ttir.add"(%arg0, %arg0) :
// CHECK-NEXT: "ttir.concat"(%arg0, %0) <{dim = 0 : i64}>
// CHECK-NEXT: "ttir.layer_norm"(%arg0, %arg1) {{.*}} operandSegmentSizes = array<i32: 1, 0, 1>
// CHECK-NEXT: "ttir.exp"(%arg0) :
// CHECK-NEXT: "ttir.slice_static"(%arg0)
func.func @destinations(
    %x: tensor<4x8xf32>, %bias: tensor<8xf32>
) -> (tensor<8x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) {
  %same = ttir.empty() : tensor<4x8xf32>
  %sum = "ttir.add"(%x, %x, %same) <{operandSegmentSizes = array<i32: 2, 1>, operand_constraints = [#tt.operand_constraint<dram>]}>
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  %longer = ttir.empty() : tensor<8x8xf32>
  %both = "ttir.concat"(%x, %sum, %longer) <{dim = 0 : si32}>
      : (tensor<4x8xf32>, tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %normed = "ttir.layer_norm"(%x, %bias, %same) <{normalized_shape = array<i64: 8>, operandSegmentSizes = array<i32: 1, 0, 1, 1>}>
      : (tensor<4x8xf32>, tensor<8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  %in_place = "ttir.exp"(%x, %x) : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
  %row = tensor.empty() : tensor<1x8xf32>
  %first = "ttir.slice"(%x, %row) {begins = [0, 0], ends = [1, 8], step = [1, 1]}
      : (tensor<4x8xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  return %both, %normed, %in_place : tensor<8x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>
}

// CHECK-LABEL: @an_attribute_for_each_side
// CHECK-NEXT: kernel = array<i64: 3, 2>, padding = array<i64: 1, 0, 1, 0>, stride = array<i64: 1, 2>
func.func @an_attribute_for_each_side(%x: tensor<1x8x8x4xbf16>) -> tensor<1x8x4x4xbf16> {
  %y = "ttir.max_pool2d"(%x) <{kernel_height = 3, kernel_width = 2, stride_height = 1, stride_width = 2, padding_top = 1, padding_bottom = 1, padding_left = 0, padding_right = 0}>
      : (tensor<1x8x8x4xbf16>) -> tensor<1x8x4x4xbf16>
  return %y : tensor<1x8x4x4xbf16>
}

// CHECK-LABEL: @convolution
// CHECK-NEXT: input_order = array<i64: 0, 2, 3, 1>, output_order = array<i64: 0, 1, 2, 3>
// CHECK-SAME: weight_order = array<i64: 3, 2, 0, 1>
#layout = #ttir<convolution_layout input_batch = 0, input_feature = 1, input_spatial_dimensions = 2x3,
    kernel_output_feature = 3, kernel_input_feature = 2, kernel_spatial_dimensions = 0x1,
    output_batch = 0, output_feature = 3, output_spatial_dimensions = 1x2>
func.func @convolution(%x: tensor<1x4x8x8xbf16>, %w: tensor<3x3x4x16xbf16>) -> tensor<1x8x6x16xbf16> {
  %y = "ttir.convolution"(%x, %w) <{convolution_layout = #layout, window_strides = array<i64: 1, 1>, padding = array<i64: 1, 1, 0, 0>, input_dilation = array<i64: 1, 1>, weight_dilation = array<i64: 1, 1>}>
      : (tensor<1x4x8x8xbf16>, tensor<3x3x4x16xbf16>) -> tensor<1x8x6x16xbf16>
  return %y : tensor<1x8x6x16xbf16>
}

// CHECK-LABEL: @paged_attention
// CHECK-NEXT: (%arg0, %arg1, %arg1, %arg3, %arg2) {{.*}} operandSegmentSizes = array<i32: 1, 1, 1, 0, 1, 1, 0>
func.func @paged_attention(
    %query: tensor<1x2x8x64xbf16>, %cache: tensor<16x4x32x64xbf16>, %pages: tensor<2x8xi32>, %positions: tensor<2xi32>
) -> tensor<1x2x8x64xbf16> {
  %into = ttir.empty() : tensor<1x2x8x64xbf16>
  %y = "ttir.paged_scaled_dot_product_attention_decode"(%query, %cache, %cache, %pages, %into, %positions) <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 0, 1, 0>}>
      : (tensor<1x2x8x64xbf16>, tensor<16x4x32x64xbf16>, tensor<16x4x32x64xbf16>, tensor<2x8xi32>, tensor<1x2x8x64xbf16>, tensor<2xi32>) -> tensor<1x2x8x64xbf16>
  return %y : tensor<1x2x8x64xbf16>
}

// CHECK: @first_dialect_name({{.*}}ttcore.argument_type = #ttcore.argument_type<parameter>
func.func @first_dialect_name(%w: tensor<4xf32> {tt.argument_type = #tt.argument_type<parameter>}) {
  return
}
