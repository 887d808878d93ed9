// A pre-norm transformer encoder block: 4 sequences of 256 tokens, width 768, 12 heads.
func.func @main(
    %tokens: tensor<4x256x768xbf16> {ttcore.argument_type = #ttcore.argument_type<input>,
        ttir.name = "hidden_states"},
    %norm1_weight: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention_norm.weight"},
    %norm1_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention_norm.bias"},
    %q_weight: tensor<768x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.query.weight"},
    %q_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.query.bias"},
    %k_weight: tensor<768x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.key.weight"},
    %k_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.key.bias"},
    %v_weight: tensor<768x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.value.weight"},
    %v_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.value.bias"},
    %attended_weight: tensor<768x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.output.weight"},
    %attended_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "attention.output.bias"},
    %norm2_weight: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp_norm.weight"},
    %norm2_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp_norm.bias"},
    %up_weight: tensor<3072x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp.up.weight"},
    %up_bias: tensor<3072xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp.up.bias"},
    %down_weight: tensor<768x3072xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp.down.weight"},
    %down_bias: tensor<768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp.down.bias"}
) -> tensor<4x256x768xbf16> {
  %norm1 = "ttir.layer_norm"(%tokens, %norm1_weight, %norm1_bias) <{epsilon = 1.0e-05 : f32,
      normalized_shape = array<i64: 768>, operandSegmentSizes = array<i32: 1, 1, 1>}>
      : (tensor<4x256x768xbf16>, tensor<768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("attention_norm")
  %q = "ttir.linear"(%norm1, %q_weight, %q_bias) <{transpose_b = true}>
      : (tensor<4x256x768xbf16>, tensor<768x768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("attention.query")
  %q_split = "ttir.reshape"(%q) <{shape = [4 : i32, 256 : i32, 12 : i32, 64 : i32]}>
      : (tensor<4x256x768xbf16>) -> tensor<4x256x12x64xbf16> loc("attention.query.split_heads")
  %q_heads = "ttir.permute"(%q_split) <{permutation = array<i64: 0, 2, 1, 3>}>
      : (tensor<4x256x12x64xbf16>) -> tensor<4x12x256x64xbf16> loc("attention.query.split_heads")
  %k = "ttir.linear"(%norm1, %k_weight, %k_bias) <{transpose_b = true}>
      : (tensor<4x256x768xbf16>, tensor<768x768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("attention.key")
  %k_split = "ttir.reshape"(%k) <{shape = [4 : i32, 256 : i32, 12 : i32, 64 : i32]}>
      : (tensor<4x256x768xbf16>) -> tensor<4x256x12x64xbf16> loc("attention.key.split_heads")
  %k_heads = "ttir.permute"(%k_split) <{permutation = array<i64: 0, 2, 3, 1>}>
      : (tensor<4x256x12x64xbf16>) -> tensor<4x12x64x256xbf16> loc("attention.key.split_heads")
  %v = "ttir.linear"(%norm1, %v_weight, %v_bias) <{transpose_b = true}>
      : (tensor<4x256x768xbf16>, tensor<768x768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("attention.value")
  %v_split = "ttir.reshape"(%v) <{shape = [4 : i32, 256 : i32, 12 : i32, 64 : i32]}>
      : (tensor<4x256x768xbf16>) -> tensor<4x256x12x64xbf16> loc("attention.value.split_heads")
  %v_heads = "ttir.permute"(%v_split) <{permutation = array<i64: 0, 2, 1, 3>}>
      : (tensor<4x256x12x64xbf16>) -> tensor<4x12x256x64xbf16> loc("attention.value.split_heads")

  %scores = "ttir.matmul"(%q_heads, %k_heads)
      : (tensor<4x12x256x64xbf16>, tensor<4x12x64x256xbf16>) -> tensor<4x12x256x256xbf16> loc("attention.scores")
  %scale = "ttir.full"() <{fill_value = 0.125 : f32, shape = array<i32: 4, 12, 256, 256>}>
      : () -> tensor<4x12x256x256xbf16> loc("attention.scale")
  %scaled = "ttir.multiply"(%scores, %scale)
      : (tensor<4x12x256x256xbf16>, tensor<4x12x256x256xbf16>) -> tensor<4x12x256x256xbf16> loc("attention.scale")
  %weights = "ttir.softmax"(%scaled) <{dimension = -1 : si32, numericStable = true}>
      : (tensor<4x12x256x256xbf16>) -> tensor<4x12x256x256xbf16> loc("attention.softmax")
  %context = "ttir.matmul"(%weights, %v_heads)
      : (tensor<4x12x256x256xbf16>, tensor<4x12x256x64xbf16>) -> tensor<4x12x256x64xbf16> loc("attention.context")
  %by_token = "ttir.permute"(%context) <{permutation = array<i64: 0, 2, 1, 3>}>
      : (tensor<4x12x256x64xbf16>) -> tensor<4x256x12x64xbf16> loc("attention.join_heads")
  %joined = "ttir.reshape"(%by_token) <{shape = [4 : i32, 256 : i32, 768 : i32]}>
      : (tensor<4x256x12x64xbf16>) -> tensor<4x256x768xbf16> loc("attention.join_heads")
  %attended = "ttir.linear"(%joined, %attended_weight, %attended_bias) <{transpose_b = true}>
      : (tensor<4x256x768xbf16>, tensor<768x768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("attention.output")
  %residual = "ttir.add"(%tokens, %attended)
      : (tensor<4x256x768xbf16>, tensor<4x256x768xbf16>) -> tensor<4x256x768xbf16> loc("attention.residual")

  %norm2 = "ttir.layer_norm"(%residual, %norm2_weight, %norm2_bias) <{epsilon = 1.0e-05 : f32,
      normalized_shape = array<i64: 768>, operandSegmentSizes = array<i32: 1, 1, 1>}>
      : (tensor<4x256x768xbf16>, tensor<768xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("mlp_norm")
  %up = "ttir.linear"(%norm2, %up_weight, %up_bias) <{transpose_b = true}>
      : (tensor<4x256x768xbf16>, tensor<3072x768xbf16>, tensor<3072xbf16>) -> tensor<4x256x3072xbf16> loc("mlp.up")
  %active = "ttir.gelu"(%up)
      : (tensor<4x256x3072xbf16>) -> tensor<4x256x3072xbf16> loc("mlp.gelu")
  %down = "ttir.linear"(%active, %down_weight, %down_bias) <{transpose_b = true}>
      : (tensor<4x256x3072xbf16>, tensor<768x3072xbf16>, tensor<768xbf16>) -> tensor<4x256x768xbf16> loc("mlp.down")
  %result = "ttir.add"(%residual, %down)
      : (tensor<4x256x768xbf16>, tensor<4x256x768xbf16>) -> tensor<4x256x768xbf16> loc("mlp.residual")
  return %result : tensor<4x256x768xbf16>
}
