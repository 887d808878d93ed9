// The gated MLP of a language model, decoding one token for each of 32 users. Its time goes in reading weights.
func.func @main(
    %tokens: tensor<32x2048xbf16> {ttcore.argument_type = #ttcore.argument_type<input>,
        ttir.name = "hidden_states"},
    %norm_weight: tensor<2048xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttir.name = "mlp_norm.weight"},
    %gate_weight: tensor<8192x2048xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttcore.weight_dtype = "bfp_bf8", ttir.name = "mlp.gate.weight"},
    %up_weight: tensor<8192x2048xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttcore.weight_dtype = "bfp_bf8", ttir.name = "mlp.up.weight"},
    %down_weight: tensor<2048x8192xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
        ttcore.weight_dtype = "bfp_bf8", ttir.name = "mlp.down.weight"}
) -> tensor<32x2048xbf16> {
  %norm = "ttir.rms_norm"(%tokens, %norm_weight) <{epsilon = 1.0e-05 : f32,
      normalized_shape = array<i64: 2048>, operandSegmentSizes = array<i32: 1, 1, 0>}>
      : (tensor<32x2048xbf16>, tensor<2048xbf16>) -> tensor<32x2048xbf16> loc("mlp_norm")
  %gate = "ttir.matmul"(%norm, %gate_weight) <{transpose_b = true}>
      : (tensor<32x2048xbf16>, tensor<8192x2048xbf16>) -> tensor<32x8192xbf16> loc("mlp.gate")
  %active = "ttir.silu"(%gate)
      : (tensor<32x8192xbf16>) -> tensor<32x8192xbf16> loc("mlp.silu")
  %up = "ttir.matmul"(%norm, %up_weight) <{transpose_b = true}>
      : (tensor<32x2048xbf16>, tensor<8192x2048xbf16>) -> tensor<32x8192xbf16> loc("mlp.up")
  %gated = "ttir.multiply"(%active, %up)
      : (tensor<32x8192xbf16>, tensor<32x8192xbf16>) -> tensor<32x8192xbf16> loc("mlp.gating")
  %down = "ttir.matmul"(%gated, %down_weight) <{transpose_b = true}>
      : (tensor<32x8192xbf16>, tensor<2048x8192xbf16>) -> tensor<32x2048xbf16> loc("mlp.down")
  %result = "ttir.add"(%tokens, %down)
      : (tensor<32x2048xbf16>, tensor<32x2048xbf16>) -> tensor<32x2048xbf16> loc("mlp.residual")
  return %result : tensor<32x2048xbf16>
}
