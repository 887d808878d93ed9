// A small residual network on 8 images of 56x56 pixels.
func.func @main(
    %images: tensor<8x3x56x56xbf16> {ttcore.argument_type = #ttcore.argument_type<input>,
        ttir.name = "images"},
    %stem_weight: tensor<64x3x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "stem.conv.weight"},
    %stem_bias: tensor<1x1x1x64xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "stem.conv.bias"},
    %first_weight: tensor<64x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "block.conv1.weight"},
    %first_bias: tensor<1x1x1x64xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "block.conv1.bias"},
    %second_weight: tensor<64x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "block.conv2.weight"},
    %second_bias: tensor<1x1x1x64xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "block.conv2.bias"},
    %wide_weight: tensor<128x64x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "head.conv.weight"},
    %wide_bias: tensor<1x1x1x128xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "head.conv.bias"},
    %logits_weight: tensor<10x128xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "head.classifier.weight"},
    %logits_bias: tensor<10xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "head.classifier.bias"}
) -> tensor<8x10xbf16> {
  %nhwc = "ttir.permute"(%images) <{permutation = array<i64: 0, 2, 3, 1>}>
      : (tensor<8x3x56x56xbf16>) -> tensor<8x56x56x3xbf16> loc("channels_last")
  %stem = "ttir.conv2d"(%nhwc, %stem_weight, %stem_bias) <{stride = 1 : i32, padding = 1 : i32,
      dilation = 1 : i32, groups = 1 : i32}>
      : (tensor<8x56x56x3xbf16>, tensor<64x3x3x3xbf16>, tensor<1x1x1x64xbf16>) -> tensor<8x56x56x64xbf16> loc("stem.conv")
  %stem_active = "ttir.relu"(%stem)
      : (tensor<8x56x56x64xbf16>) -> tensor<8x56x56x64xbf16> loc("stem.relu")
  %pooled = "ttir.max_pool2d"(%stem_active) <{kernel = array<i32: 2, 2>, stride = array<i32: 2, 2>,
      padding = array<i32: 0, 0, 0, 0>, dilation = array<i32: 1, 1>, ceil_mode = false}>
      : (tensor<8x56x56x64xbf16>) -> tensor<8x28x28x64xbf16> loc("stem.pool")

  %first = "ttir.conv2d"(%pooled, %first_weight, %first_bias) <{stride = 1 : i32, padding = 1 : i32,
      dilation = 1 : i32, groups = 1 : i32}>
      : (tensor<8x28x28x64xbf16>, tensor<64x64x3x3xbf16>, tensor<1x1x1x64xbf16>) -> tensor<8x28x28x64xbf16> loc("block.conv1")
  %first_active = "ttir.relu"(%first)
      : (tensor<8x28x28x64xbf16>) -> tensor<8x28x28x64xbf16> loc("block.relu1")
  %second = "ttir.conv2d"(%first_active, %second_weight, %second_bias) <{stride = 1 : i32, padding = 1 : i32,
      dilation = 1 : i32, groups = 1 : i32}>
      : (tensor<8x28x28x64xbf16>, tensor<64x64x3x3xbf16>, tensor<1x1x1x64xbf16>) -> tensor<8x28x28x64xbf16> loc("block.conv2")
  %residual = "ttir.add"(%pooled, %second)
      : (tensor<8x28x28x64xbf16>, tensor<8x28x28x64xbf16>) -> tensor<8x28x28x64xbf16> loc("block.residual")
  %block = "ttir.relu"(%residual)
      : (tensor<8x28x28x64xbf16>) -> tensor<8x28x28x64xbf16> loc("block.relu2")

  %wide = "ttir.conv2d"(%block, %wide_weight, %wide_bias) <{stride = 2 : i32, padding = 1 : i32,
      dilation = 1 : i32, groups = 1 : i32}>
      : (tensor<8x28x28x64xbf16>, tensor<128x64x3x3xbf16>, tensor<1x1x1x128xbf16>) -> tensor<8x14x14x128xbf16> loc("head.conv")
  %wide_active = "ttir.relu"(%wide)
      : (tensor<8x14x14x128xbf16>) -> tensor<8x14x14x128xbf16> loc("head.relu")
  %mean = "ttir.global_avg_pool2d"(%wide_active)
      : (tensor<8x14x14x128xbf16>) -> tensor<8x1x1x128xbf16> loc("head.pool")
  %features = "ttir.reshape"(%mean) <{shape = [8 : i32, 128 : i32]}>
      : (tensor<8x1x1x128xbf16>) -> tensor<8x128xbf16> loc("head.flatten")
  %logits = "ttir.linear"(%features, %logits_weight, %logits_bias) <{transpose_b = true}>
      : (tensor<8x128xbf16>, tensor<10x128xbf16>, tensor<10xbf16>) -> tensor<8x10xbf16> loc("head.classifier")
  return %logits : tensor<8x10xbf16>
}
