// The ops of vision models that the example graphs lack, each on tensors of a usual size.
func.func @main(
    %image: tensor<2x64x28x28xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %depthwise: tensor<64x1x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %up: tensor<64x32x2x2xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %each: tensor<64xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %sound: tensor<2x200x80xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %filter: tensor<128x80x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}
) -> (tensor<2x30x58x64xbf16>, tensor<2x100x128xbf16>) {
  %normed = "ttir.batch_norm_inference"(%image, %each, %each, %each, %each) <{dimension = 1 : i32, epsilon = 1.0e-5 : f32}>
      : (tensor<2x64x28x28xbf16>, tensor<64xbf16>, tensor<64xbf16>, tensor<64xbf16>, tensor<64xbf16>) -> tensor<2x64x28x28xbf16>
  %filtered = "ttir.conv2d"(%normed, %depthwise, %each) <{groups = 64 : i32, padding = 2 : i32, dilation = 2 : i32, channel_dim = 1, height_dim = 2, width_dim = 3}>
      : (tensor<2x64x28x28xbf16>, tensor<64x1x3x3xbf16>, tensor<64xbf16>) -> tensor<2x64x28x28xbf16>
  %grouped = "ttir.group_norm"(%filtered, %each, %each) <{num_groups = 8, channel_dim = 1, operandSegmentSizes = array<i32: 1, 0, 1, 1>}>
      : (tensor<2x64x28x28xbf16>, tensor<64xbf16>, tensor<64xbf16>) -> tensor<2x64x28x28xbf16>
  %pixels = "ttir.permute"(%grouped) <{permutation = array<i64: 0, 2, 3, 1>}>
      : (tensor<2x64x28x28xbf16>) -> tensor<2x28x28x64xbf16>
  %squeezed = "ttir.global_avg_pool2d"(%pixels) : (tensor<2x28x28x64xbf16>) -> tensor<2x1x1x64xbf16>
  %gate = "ttir.hardsigmoid"(%squeezed) : (tensor<2x1x1x64xbf16>) -> tensor<2x1x1x64xbf16>
  %excited = "ttir.multiply"(%pixels, %gate)
      : (tensor<2x28x28x64xbf16>, tensor<2x1x1x64xbf16>) -> tensor<2x28x28x64xbf16>
  %smaller = "ttir.avg_pool2d"(%excited) <{kernel = 3 : i32, stride = 2 : i32, ceil_mode = true, count_include_pad = false}>
      : (tensor<2x28x28x64xbf16>) -> tensor<2x14x14x64xbf16>
  %larger = "ttir.conv_transpose2d"(%smaller, %up) <{stride = 2 : i32}>
      : (tensor<2x14x14x64xbf16>, tensor<64x32x2x2xbf16>) -> tensor<2x28x28x32xbf16>
  %leaky = "ttir.leaky_relu"(%larger) <{parameter = 0.1 : f32}> : (tensor<2x28x28x32xbf16>) -> tensor<2x28x28x32xbf16>
  %nearest = "ttir.upsample2d"(%leaky) <{scale_factor = 2 : si32}>
      : (tensor<2x28x28x32xbf16>) -> tensor<2x56x56x32xbf16>
  %smooth = "ttir.upsample2d"(%leaky) <{scale_factor = array<i32: 2, 2>, mode = "bilinear"}>
      : (tensor<2x28x28x32xbf16>) -> tensor<2x56x56x32xbf16>
  %blended = "ttir.minimum"(%nearest, %smooth)
      : (tensor<2x56x56x32xbf16>, tensor<2x56x56x32xbf16>) -> tensor<2x56x56x32xbf16>
  %framed = "ttir.pad"(%blended) <{padding = array<i32: 0, 0, 1, 1, 1, 1, 0, 0>, value = 0.0 : f32}>
      : (tensor<2x56x56x32xbf16>) -> tensor<2x58x58x32xbf16>
  %thinned = "ttir.index_select"(%framed) <{dim = 1, begin = 0, length = 2, stride = 4}>
      : (tensor<2x58x58x32xbf16>) -> tensor<2x30x58x32xbf16>
  %tiled = "ttir.repeat"(%thinned) <{repeat_dimensions = array<i64: 1, 1, 1, 2>}>
      : (tensor<2x30x58x32xbf16>) -> tensor<2x30x58x64xbf16>
  %heard = "ttir.conv1d"(%sound, %filter) <{stride = 2 : i32, padding = 1 : i32}>
      : (tensor<2x200x80xbf16>, tensor<128x80x3xbf16>) -> tensor<2x100x128xbf16>
  %active = "ttir.gelu"(%heard) <{approximate = "tanh"}> : (tensor<2x100x128xbf16>) -> tensor<2x100x128xbf16>
  return %tiled, %active : tensor<2x30x58x64xbf16>, tensor<2x100x128xbf16>
}
