#include "compiler/import/ttnn/op_table.h"

#include <llvm/ADT/StringExtras.h>

namespace tensim::compiler {
namespace {

#define TENSIM_WINDOW "in_channels, out_channels, batch_size, input_height, input_width, kernel_size, stride, padding, "
#define TENSIM_CONV TENSIM_WINDOW "dilation, groups, device=none, conv_config=conv2d_config, "
#define TENSIM_PREPARE TENSIM_CONV "input_memory_config, input_layout=input_tensor_layout, input_dtype, output_dtype, "
#define TENSIM_POOL                                                                                              \
  "%0, (batch_size), (input_height), (input_width), (channels), (kernel_size), (stride), (padding), ceil_mode, " \
  "applied_shard_scheme, reallocate_halo_output, config_tensor_in_dram=config_tensors_in_dram"
#define TENSIM_DECODE "is_causal, scale, sliding_window_size, program_config"

// clang-format off
constexpr std::array kRows = std::to_array<OpRow>({
    // Between two places on the device. The reader takes those that start or end on the host.
    {"to_layout", "to_layout(%0, @layout, @dtype)"},
    {"to_tensor_spec", "to_layout(typecast(%0, @dtype), @layout)"},
    {"to_memory_config to_device", "to_memory_config(%0)"},
    {"typecast to_dtype", "typecast(%0, @dtype)"},
    {"bitcast_convert", "bitcast(%0, @dtype)"},
    {"assign", "assign(%0, dtype=@dtype)"},
    {"copy", "copy(%0, %1)"},

    {"abs acos asin asinh atan bitwise_not cbrt ceil cos erf erfc exp expm1 floor gelu hardsigmoid isfinite log log1p "
     "logical_not mish neg reciprocal relu relu6 rsqrt sigmoid sign silu sin sqrt tan tanh", "@op(%0)"},
    {"leaky_relu", "leaky_relu(%0, (parameter))"},
    {"clamp_scalar", "clamp(%0, (min), (max))"},
    {"clamp_tensor", "clamp(%0, %1, %2)"},
    {"add subtract multiply divide eq ne ge gt le lt logical_and logical_or logical_xor logical_right_shift",
     "@op(%0, %1, dtype=@dtype, activations, input_tensor_a_activations, input_tensor_b_activations)"},
    {"maximum minimum remainder atan2 bitwise_and bitwise_or bitwise_xor logical_left_shift", "@op(%0, %1)"},
    {"pow_tensor pow", "pow(%0, %1)"},
    {"pow_scalar", "pow(%0, (rhs))"},
    {"where", "where(%0, %1, %2)"},
    {"quantize dequantize", "@op(%0, %1, %2, axis, dtype=@dtype)"},
    {"requantize", "requantize(%0, %1, %2, %3, %4, axis, dtype=@dtype)"},
    {"dropout", "experimental.dropout(%0, probability=prob | 0, scale=scale | 1, seed=seed | 0)", "use_per_device_seed"},

    {"sum mean max min", "@op(%0, dim=dim_arg, keepdim=keep_dim)"},
    {"prod", "prod(%0, dim=dim_arg, keepdim=keep_dim)", "all_dimensions"},
    {"argmax", "argmax(%0, dim, keepdim=keep_dim)", "use_multicore"},
    {"cumsum moreh_cumsum", "cumsum(%0, (dim))"},
    {"cumprod", "cumprod(%0, (dim))"},
    {"sort", "sort(%0, dim, descending, stable)"},
    {"topk", "topk(%0, k, dim, largest, sorted=sorted | false)"},
    {"sampling", "sampling(%0, %1, k=%2, p=%3, temp=%4, seed)"},

    {"reshape", "reshape(%0, @shape)", "shape"},
    {"permute", "permute(%0, (permutation))", "pad_value"},
    {"transpose", "transpose(%0, (dim0), (dim1))"},
    {"concat", "concat(%all, (dim))"},
    {"slice_static slice", "slice(%0, (begins), (ends), (step))"},
    {"slice_dynamic", "slice(%0, @origin, @shape)", "step",
     "its bounds are tensors, so it is timed as a slice from the start, without the host's reading them"},
    {"pad", "pad(%0, @pairs(padding), (value))", "use_multicore"},
    {"repeat", "repeat(%0, (repeat_dims))"},
    {"repeat_interleave", "repeat_interleave(%0, (repeats), (dim))"},
    {"embedding", "embedding(%0, %1, layout=@layout, dtype=@dtype)"},
    {"gather", "gather(%0, (dim), %1)"},
    {"scatter", "scatter(%0, (dim), %1, %2, reduce=scatter_reduce_type)"},

    {"matmul", "matmul(%0, %1, transpose_a, transpose_b, program_config=matmul_program_config, activation, dtype=@dtype)"},
    {"linear", "linear(%0, %1, bias=%2, transpose_a, transpose_b, program_config=matmul_program_config, activation, "
               "dtype=@dtype)"},
    {"sparse_matmul", "sparse_matmul(%0, %1, sparsity=%2, is_input_a_sparse, is_input_b_sparse, nnz, "
                      "program_config=program_config | none)"},

    {"conv1d", "conv1d(input_tensor=%0, weight_tensor=%1, bias_tensor=%2, device=none, in_channels, out_channels, "
               "batch_size, input_length, kernel_size, stride, padding, dilation, groups, conv_config=conv2d_config, "
               "slice_config=conv2d_slice_config, dtype=@dtype)"},
    {"conv2d", "conv2d(input_tensor=%0, weight_tensor=%1, bias_tensor=%2, " TENSIM_CONV
               "slice_config=conv2d_slice_config, dtype=@dtype)"},
    {"conv_transpose2d", "conv_transpose2d(input_tensor=%0, weight_tensor=%1, bias_tensor=%2, " TENSIM_CONV
                         "output_padding, dram_slice_config=conv2d_slice_config, dtype=@dtype)"},
    {"conv3d", "experimental.conv3d(input_tensor=%0, weight_tensor=%1, bias_tensor=%2, config=conv3d_config, "
               "dtype=@dtype, output_channels=out_channels, kernel_size, stride, padding, padding_mode, groups)",
     "in_channels batch_size input_depth input_height input_width"},
    {"prepare_conv2d_weights", "prepare_conv_weights(weight_tensor=%0, " TENSIM_PREPARE
                               "weights_format, has_bias, slice_config=conv2d_slice_config)"},
    {"prepare_conv2d_bias", "prepare_conv_bias(bias_tensor=%0, " TENSIM_PREPARE "slice_config=conv2d_slice_config)"},
    {"prepare_conv_transpose2d_weights", "@op(weight_tensor=%0, " TENSIM_PREPARE
                                         "output_padding, weights_format, has_bias, mirror_kernel, "
                                         "dram_slice_config=conv2d_slice_config)"},
    {"prepare_conv_transpose2d_bias", "@op(bias_tensor=%0, " TENSIM_PREPARE "dram_slice_config=conv2d_slice_config)"},
    {"prepare_conv3d_weights", "experimental.prepare_conv3d_weights(weight_tensor=%0, groups, C_in_block=c_in_block, "
                               "alignment, device=none)"},
    {"max_pool2d", "max_pool2d(" TENSIM_POOL ", dilation)", "in_place_halo"},
    {"max_pool2d_with_indices", "max_pool2d(" TENSIM_POOL ", dilation, return_indices=true)", "in_place_halo"},
    {"avg_pool2d", "avg_pool2d(" TENSIM_POOL ", count_include_pad)", "in_place_halo dilation"},
    {"global_avg_pool2d", "global_avg_pool2d(%0)"},
    {"upsample", "upsample(%0, (scale_factor), mode)"},

    {"softmax", "softmax(%0, (dimension), numeric_stable=numericStable | false)"},
    {"layer_norm rms_norm", "@op(%0, weight=%1, bias=%2, epsilon)"},
    {"group_norm", "group_norm(%0, input_mask=%1, weight=%2, bias=%3, num_groups, epsilon, core_grid, inplace=false)"},
    {"batch_norm_inference batch_norm",
     "batch_norm(%0, running_mean=%1, running_var=%2, weight=%3, bias=%4, eps=epsilon, memory_config=none)", "training"},
    {"dit_rms_norm_unary_fused",
     "experimental.dit_rms_norm_unary_fused(%0, weight=%1, bias=%2, residual_input_tensor=%3, epsilon, activation)"},
    {"rms_norm_pre_all_gather", "@op(%0, residual_input_tensor=%1, program_config, use_2d_core_grid, dtype=@dtype)"},
    {"layer_norm_pre_all_gather", "@op(%0, residual_input_tensor=%1, recip_tensor=%2, program_config, dtype=@dtype)"},
    {"layer_norm_post_all_gather", "@op(%0, %1, weight=%2, bias=%3, epsilon, program_config, dtype=@dtype)"},
    {"distributed_rms_norm", "fused_rms_minimal(%0, program_config=program_config | none, cluster_axis, mesh_device=none, "
                             "global_semaphore=none, weight=%1, residual_input_tensor=%2, stats=%3, epsilon, num_links, "
                             "topology)", "sub_device_id"},
    {"distributed_rms_norm/interleaved",
     "rms_norm_post_all_gather(add(%0, %2) | %0, all_gather(rms_norm_pre_all_gather(%0, residual_input_tensor=%2), -1, "
     "cluster_axis, num_links, topology), weight=%1, epsilon)", "sub_device_id program_config"},
    {"distributed_layer_norm", "layer_norm_post_all_gather(add(%0, %3) | %0, all_gather(layer_norm_pre_all_gather(%0, "
                               "residual_input_tensor=%3), -1, cluster_axis), weight=%1, bias=%2, epsilon)"},

    {"concatenate_heads", "transformer.concatenate_heads(%0)"},
    {"split_query_key_value_and_split_heads",
     "transformer.split_query_key_value_and_split_heads(%0, %1, num_heads, num_kv_heads, transpose_key)"},
    {"nlp_concat_heads", "experimental.nlp_concat_heads(%0)"},
    {"nlp_concat_heads_decode", "experimental.nlp_concat_heads_decode(%0, num_heads)"},
    {"nlp_create_qkv_heads_decode", "experimental.nlp_create_qkv_heads_decode(%0, batch_offset=%1, num_heads, "
                                    "num_kv_heads, overlap_qk_coregrid, slice_size)"},
    {"rotary_embedding", "experimental.rotary_embedding(%0, %1, %2, token_index)"},
    {"rotary_embedding_llama", "experimental.rotary_embedding_llama(%0, %1, %2, %3, is_decode_mode)"},
    {"fill_cache", "fill_cache(%0, %1, (batch_offset))"},
    {"update_cache", "update_cache(%0, %1, 0, batch_offset)", "",
     "the host reads its position from the device first, which is not timed"},
    {"paged_fill_cache", "experimental.paged_fill_cache(%0, %1, %2, batch_idx_tensor=%3)"},
    {"paged_update_cache", "experimental.paged_update_cache(%0, %1, update_idxs_tensor=%2, page_table=%3)", "share_cache"},
    {"scaled_dot_product_attention",
     "transformer.scaled_dot_product_attention(%0, %1, %2, attn_mask=%3, attention_sink=%4, " TENSIM_DECODE ")"},
    {"scaled_dot_product_attention_decode", "transformer.scaled_dot_product_attention_decode(%0, %1, %2, attn_mask=%3, "
                                            "cur_pos_tensor=%4, attention_sink=%5, " TENSIM_DECODE ")"},
    {"paged_scaled_dot_product_attention_decode",
     "transformer.paged_scaled_dot_product_attention_decode(%0, %1, %2, %3, attn_mask=%4, cur_pos_tensor=%5, "
     "attention_sink=%6, " TENSIM_DECODE ")"},
    {"chunked_scaled_dot_product_attention",
     "transformer.chunked_scaled_dot_product_attention(%0, %1, %2, %3, chunk_start_idx_tensor=%4, scale, program_config)"},
    {"flash_mla_prefill", "transformer.flash_mla_prefill(%0, %1, (head_dim_v), input_tensor_v=%2, attn_mask=%3, "
                          "is_causal, scale)"},
    {"paged_flash_multi_latent_attention_decode",
     "transformer.paged_flash_multi_latent_attention_decode(%0, %1, %2, head_dim_v, page_table_tensor=%3, attn_mask=%4, "
     "cur_pos_tensor=%5, attention_sink=%6, is_causal, scale)"},
    {"indexer_score_dsa", "experimental.indexer_score_dsa(%0, %1, %2, chunk_start_idx)", "cluster_axis"},

    {"all_gather", "all_gather(%0, (all_gather_dim), cluster_axis, num_links, topology)", "sub_device_id"},
    {"reduce_scatter", "reduce_scatter(%0, (scatter_dim), cluster_axis, num_links, topology)", "sub_device_id reduce_type"},
    {"all_reduce all_reduce_async", "all_reduce(%0, cluster_axis, num_links, topology)", "sub_device_id reduce_type"},
    {"mesh_partition", "mesh_partition(%0, (dim), cluster_axis)"},
    {"point_to_point", "point_to_point(%0, (sender_coord), (receiver_coord), topology=@Linear, output_tensor=%1)"},
    {"all_to_all_dispatch", "all_to_all_dispatch(%0, %1, %2, cluster_axis)", "num_devices"},
    {"all_to_all_combine", "all_to_all_combine(%0, %1, %2, cluster_axis, output_shard_dim=output_shard_dim | 2)",
     "num_devices num_experts_per_tok"},
    {"moe_expert_token_remap", "moe_expert_token_remap(%0, %1, %2, reduction_size)"},
    {"all_to_all_dispatch_metadata", "experimental.all_to_all_dispatch_metadata(%0, %1, %2, %3, cluster_axis, "
                                     "output_tensors=[%4, %5, %6], cross_device_semaphore=%4)",
     "num_devices drain_core"},
    {"selective_reduce_combine", "experimental.selective_reduce_combine(%0, %1, %2, %3, hidden_size, batch_size, seq_size, "
                                 "select_experts_k, cluster_axis=0)", "experts"},
    {"moe_gpt", "experimental.moe_gpt(%0, expert_indices=%1, expert_scores=%2, expert_mapping=%3, w0_w1_tensor=%4, "
                "w2_tensor=%5, output_height_shard_dim, output_width_shard_dim, hidden_size, cluster_axis)"},
    {"moe_compute", "experimental.moe_compute(%0, %1, %2, %3, %4, %5, layer_id, output_height_shard_dim, "
                    "intermediate_size, has_bias, cluster_axis, num_links, topology, optional_output_tensor=%6, "
                    "activation_type=activation_function)", "mux_core_range_set"},
    {"topk_router_gpt", "experimental.topk_router_gpt(%0, weight_tensor=%1, bias_tensor=%2, k, num_experts)"},
});
// clang-format on

#undef TENSIM_WINDOW
#undef TENSIM_CONV
#undef TENSIM_PREPARE
#undef TENSIM_POOL
#undef TENSIM_DECODE

const llvm::StringMap<const OpRow*>& rows_by_op() {
  static const auto kByOp = [] {
    llvm::StringMap<const OpRow*> rows;
    for (const OpRow& row : kRows) {
      for (const StringRef op : llvm::split(row.ops, ' ')) rows[op] = &row;
    }
    return rows;
  }();
  return kByOp;
}

}  // namespace

const OpRow* row_of(StringRef op, bool is_sharded) {
  const OpRow* other = is_sharded ? nullptr : rows_by_op().lookup(op.str() + "/interleaved");
  return other != nullptr ? other : rows_by_op().lookup(op);
}

}  // namespace tensim::compiler
