// What must hold between an op's shapes and attributes. Those that take an Operation serve both dialects.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

// Each reports at `op`, unless what it expects is so.
LogicalResult expect_shape(Operation* op, StringRef what, Value value, DimsRef expected);
LogicalResult expect_result(Operation* op, DimsRef expected);
LogicalResult expect_rank(Operation* op, StringRef what, Value value, int64_t rank);
LogicalResult expect_axis(Operation* op, int64_t dim);

// verify_shape_ops.cpp
LogicalResult verify_same_shape(Operation* op);
LogicalResult verify_along(Operation* op, int64_t dim);
LogicalResult verify_elementwise(Operation* op, unsigned operands);
LogicalResult verify_constant(Operation* op, mlir::ElementsAttr value);
LogicalResult verify_arange(Operation* op, int64_t start, int64_t end, int64_t step, int64_t dim);
LogicalResult verify_bitcast(Operation* op);
LogicalResult verify_bitcast_convert(Operation* op);
LogicalResult verify_reshape(Operation* op);
LogicalResult verify_permute(Operation* op, DimsRef permutation);
LogicalResult verify_concat(Operation* op, int64_t dim);
LogicalResult verify_repeat(Operation* op);
LogicalResult verify_broadcast(Operation* op);
LogicalResult verify_pad(Operation* op, DimsRef padding);
LogicalResult verify_slice(Operation* op, DimsRef begins, DimsRef ends, DimsRef steps);
LogicalResult verify_slice_dynamic(ttir::SliceDynamicOp op);
LogicalResult verify_index(ttir::IndexOp op);
LogicalResult verify_index_select(ttir::IndexSelectOp op);
LogicalResult verify_transpose(ttir::TransposeOp op);
LogicalResult verify_repeat_interleave(ttir::RepeatInterleaveOp op);
LogicalResult verify_reverse(ttir::ReverseOp op);

// verify_compute_ops.cpp
LogicalResult verify_matmul(Operation* op, bool transpose_a, bool transpose_b);
LogicalResult verify_dot_general(ttir::DotGeneralOp op);
LogicalResult verify_reduction(Operation* op, std::optional<DimsRef> dims, bool keep_dim);
LogicalResult verify_top_k(Operation* op, int64_t dim, std::optional<int64_t> k);
LogicalResult verify_row_norm(Operation* op, DimsRef normalized_shape);
LogicalResult verify_group_norm(Operation* op, int64_t groups, int64_t channel_dim);
LogicalResult verify_batch_norm(Operation* op, int64_t channel_dim);
LogicalResult verify_global_pool(Operation* op);
LogicalResult verify_upsample(Operation* op, DimsRef scale, StringRef mode);
LogicalResult verify_flat_window(Operation* op, const kernels::Window& window);
LogicalResult verify_prepared_weights(Operation* op);

// verify_collectives.cpp
LogicalResult verify_exchange(Operation* op, int64_t mesh_axis, std::optional<int64_t> split,
                              std::optional<int64_t> joined);
LogicalResult verify_combination(Operation* op, int64_t mesh_axis, std::optional<int64_t> split, StringRef reduce);
LogicalResult verify_pairs(Operation* op, DimsRef pairs);
LogicalResult verify_ring_attention(Operation* op, int64_t mesh_axis);
LogicalResult verify_distributed_norm(ttir::DistributedRmsNormOp op);
LogicalResult verify_constraint(Operation* op, DimsRef sharding);
LogicalResult verify_parts(Operation* op, Value whole, Value part, DimsRef sharding);

// verify_sequence_ops.cpp
enum class AttentionForm : uint8_t { Prefill, Decode, PagedDecode };
LogicalResult verify_embedding(Operation* op);
LogicalResult verify_gather_dim(Operation* op, int64_t dim);
LogicalResult verify_scatter(Operation* op, int64_t dim);
LogicalResult verify_cache(Operation* op);
LogicalResult verify_update_cache(Operation* op);
LogicalResult verify_fill_cache(Operation* op, int64_t first_user);
LogicalResult verify_attention(Operation* op, AttentionForm form, Value mask);
LogicalResult verify_split_heads(Operation* op);
LogicalResult verify_concatenate_heads(Operation* op);
LogicalResult verify_rotary(Operation* op);

}  // namespace tensim::compiler
