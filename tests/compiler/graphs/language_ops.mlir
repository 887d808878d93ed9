// The ops of language models that the example graphs lack, each on tensors of a usual size.
func.func @main(
    %x: tensor<2x64x256xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %ids: tensor<2x64xi64> {ttcore.argument_type = #ttcore.argument_type<input>},
    %table: tensor<1000x256xf32> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %qkv: tensor<256x768xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %mask: tensor<1x1x64x64xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %token: tensor<1x2x4x64xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %cache: tensor<2x4x128x64xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %blocks: tensor<8x4x32x64xbf16> {ttcore.argument_type = #ttcore.argument_type<input>},
    %pages: tensor<2x4xi32> {ttcore.argument_type = #ttcore.argument_type<input>},
    %positions: tensor<2xi32> {ttcore.argument_type = #ttcore.argument_type<input>},
    %bounds: tensor<3xi32> {ttcore.argument_type = #ttcore.argument_type<input>}
) -> (tensor<2x64x256xf32>, tensor<1x2x4x64xbf16>, tensor<bf16>, tensor<i32>, tensor<2x64x64xbf16>, tensor<2x64xi64>) {
  %embedded = "ttir.embedding"(%ids, %table) : (tensor<2x64xi64>, tensor<1000x256xf32>) -> tensor<2x64x256xf32>
  %looked_up = "ttir.gather"(%table, %ids) <{offset_dims = array<i64: 2>, collapsed_slice_dims = array<i64: 0>, operand_batching_dims = array<i64>, start_indices_batching_dims = array<i64>, start_index_map = array<i64: 0>, index_vector_dim = 2, slice_sizes = array<i64: 1, 256>}>
      : (tensor<1000x256xf32>, tensor<2x64xi64>) -> tensor<2x64x256xf32>
  %mixed = "ttir.add"(%embedded, %looked_up) : (tensor<2x64x256xf32>, tensor<2x64x256xf32>) -> tensor<2x64x256xf32>
  %projected = "ttir.linear"(%x, %qkv) <{activation = "silu"}>
      : (tensor<2x64x256xbf16>, tensor<256x768xbf16>) -> tensor<2x64x768xbf16>
  %q, %k, %v = "ttir.split_query_key_value_and_split_heads"(%projected) <{num_heads = 4 : ui32}>
      : (tensor<2x64x768xbf16>) -> (tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>)
  %causal = "ttir.scaled_dot_product_attention"(%q, %k, %v) <{is_causal = true}>
      : (tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>) -> tensor<2x4x64x64xbf16>
  %masked = "ttir.scaled_dot_product_attention"(%causal, %k, %v, %mask) <{is_causal = false, scale = 0.125 : f32}>
      : (tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>, tensor<2x4x64x64xbf16>, tensor<1x1x64x64xbf16>) -> tensor<2x4x64x64xbf16>
  %joined = "ttir.concatenate_heads"(%masked) : (tensor<2x4x64x64xbf16>) -> tensor<2x64x256xbf16>

  "ttir.fill_cache"(%cache, %k) : (tensor<2x4x128x64xbf16>, tensor<2x4x64x64xbf16>) -> ()
  %by_head = "ttir.permute"(%token) <{permutation = array<i64: 0, 2, 1, 3>}>
      : (tensor<1x2x4x64xbf16>) -> tensor<1x4x2x64xbf16>
  "ttir.update_cache"(%cache, %by_head, %positions)
      : (tensor<2x4x128x64xbf16>, tensor<1x4x2x64xbf16>, tensor<2xi32>) -> ()
  %decoded = "ttir.scaled_dot_product_attention_decode"(%token, %cache, %cache, %positions)
      : (tensor<1x2x4x64xbf16>, tensor<2x4x128x64xbf16>, tensor<2x4x128x64xbf16>, tensor<2xi32>) -> tensor<1x2x4x64xbf16>
  "ttir.paged_fill_cache"(%blocks, %v, %pages, %positions)
      : (tensor<8x4x32x64xbf16>, tensor<2x4x64x64xbf16>, tensor<2x4xi32>, tensor<2xi32>) -> ()
  "ttir.paged_update_cache"(%blocks, %token, %positions, %pages)
      : (tensor<8x4x32x64xbf16>, tensor<1x2x4x64xbf16>, tensor<2xi32>, tensor<2x4xi32>) -> ()
  %paged = "ttir.paged_scaled_dot_product_attention_decode"(%decoded, %blocks, %blocks, %pages, %positions)
      : (tensor<1x2x4x64xbf16>, tensor<8x4x32x64xbf16>, tensor<8x4x32x64xbf16>, tensor<2x4xi32>, tensor<2xi32>) -> tensor<1x2x4x64xbf16>

  %best, %places = "ttir.topk"(%joined) <{k = 32 : i32, dim = -1 : i32}>
      : (tensor<2x64x256xbf16>) -> (tensor<2x64x32xbf16>, tensor<2x64x32xi64>)
  %sorted, %order = "ttir.sort"(%joined) <{dim = -1 : si32, descending = true}>
      : (tensor<2x64x256xbf16>) -> (tensor<2x64x256xbf16>, tensor<2x64x256xi32>)
  %running = "ttir.cumsum"(%sorted) <{dim = 2}> : (tensor<2x64x256xbf16>) -> tensor<2x64x256xbf16>
  %picked = "ttir.gather_dim"(%running, %places) <{dim = 2 : i32}>
      : (tensor<2x64x256xbf16>, tensor<2x64x32xi64>) -> tensor<2x64x32xbf16>
  %put_back = "ttir.scatter"(%x, %places, %picked) <{dim = 2 : i32, scatter_reduce_type = #ttcore.reduce_type<sum>}>
      : (tensor<2x64x256xbf16>, tensor<2x64x32xi64>, tensor<2x64x32xbf16>) -> tensor<2x64x256xbf16>
  %window = "ttir.slice_dynamic"(%put_back, %bounds, %bounds)
      : (tensor<2x64x256xbf16>, tensor<3xi32>, tensor<3xi32>) -> tensor<2x16x256xbf16>
  %backwards = "ttir.reverse"(%window) <{dimensions = array<i64: 1>}>
      : (tensor<2x16x256xbf16>) -> tensor<2x16x256xbf16>
  %product = "ttir.prod"(%backwards) <{dim_arg = [2 : i32], keep_dim = true}>
      : (tensor<2x16x256xbf16>) -> tensor<2x16x1xbf16>
  %least = "ttir.min"(%window) <{dim_arg = [0 : i32, 1 : i32], keep_dim = false}>
      : (tensor<2x16x256xbf16>) -> tensor<256xbf16>
  %bounded = "ttir.clamp_tensor"(%window, %least, %product)
      : (tensor<2x16x256xbf16>, tensor<256xbf16>, tensor<2x16x1xbf16>) -> tensor<2x16x256xbf16>
  %total = "ttir.sum"(%bounded) : (tensor<2x16x256xbf16>) -> tensor<bf16>
  %largest = "ttir.argmax"(%window) : (tensor<2x16x256xbf16>) -> tensor<i32>
  %doubled = "ttir.repeat_interleave"(%best) <{repeats = 2 : ui32, dim = 2 : si32}>
      : (tensor<2x64x32xbf16>) -> tensor<2x64x64xbf16>
  %odd = "ttir.bitwise_and"(%ids, %ids) : (tensor<2x64xi64>, tensor<2x64xi64>) -> tensor<2x64xi64>
  %shifted = "ttir.logical_right_shift"(%odd, %ids) : (tensor<2x64xi64>, tensor<2x64xi64>) -> tensor<2x64xi64>
  %left = "ttir.remainder"(%shifted, %ids) : (tensor<2x64xi64>, tensor<2x64xi64>) -> tensor<2x64xi64>
  return %mixed, %paged, %total, %largest, %doubled, %left : tensor<2x64x256xf32>, tensor<1x2x4x64xbf16>, tensor<bf16>, tensor<i32>, tensor<2x64x64xbf16>, tensor<2x64xi64>
}
