// A three-layer perceptron on 64 flattened 28x28 images.
func.func @main(
    %pixels: tensor<64x784xbf16> {ttcore.argument_type = #ttcore.argument_type<input>,
        ttir.name = "pixels"},
    %hidden1_weight: tensor<1024x784xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "fc1.weight"},
    %hidden1_bias: tensor<1024xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "fc1.bias"},
    %hidden2_weight: tensor<512x1024xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "fc2.weight"},
    %hidden2_bias: tensor<512xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "fc2.bias"},
    %logits_weight: tensor<10x512xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "classifier.weight"},
    %logits_bias: tensor<10xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "classifier.bias"}
) -> tensor<64x10xbf16> {
  %hidden1 = "ttir.linear"(%pixels, %hidden1_weight, %hidden1_bias) <{transpose_b = true}>
      : (tensor<64x784xbf16>, tensor<1024x784xbf16>, tensor<1024xbf16>) -> tensor<64x1024xbf16> loc("fc1")
  %active1 = "ttir.relu"(%hidden1)
      : (tensor<64x1024xbf16>) -> tensor<64x1024xbf16> loc("fc1.relu")
  %hidden2 = "ttir.linear"(%active1, %hidden2_weight, %hidden2_bias) <{transpose_b = true}>
      : (tensor<64x1024xbf16>, tensor<512x1024xbf16>, tensor<512xbf16>) -> tensor<64x512xbf16> loc("fc2")
  %active2 = "ttir.relu"(%hidden2)
      : (tensor<64x512xbf16>) -> tensor<64x512xbf16> loc("fc2.relu")
  %logits = "ttir.linear"(%active2, %logits_weight, %logits_bias) <{transpose_b = true}>
      : (tensor<64x512xbf16>, tensor<10x512xbf16>, tensor<10xbf16>) -> tensor<64x10xbf16> loc("classifier")
  %scores = "ttir.softmax"(%logits) <{dimension = 1 : si32, numericStable = true}>
      : (tensor<64x10xbf16>) -> tensor<64x10xbf16> loc("classifier.softmax")
  return %scores : tensor<64x10xbf16>
}
