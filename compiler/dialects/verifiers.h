// The checks that several ops share, and those of the ops in ttir_ops.td. An op's own shape rules are in its folder.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

inline DimsRef input_shape(Operation* op) { return shape_of(op->getOperand(0)); }

// Runs an op's check, and reports at the op an Error that it throws.
LogicalResult checked(Operation* op, llvm::function_ref<LogicalResult()> check);

// Each reports at `op`, unless what it expects is so.
LogicalResult expect_shape(Operation* op, StringRef what, Value value, DimsRef expected);
LogicalResult expect_result(Operation* op, DimsRef expected);
LogicalResult expect_rank(Operation* op, StringRef what, Value value, int64_t rank);
LogicalResult expect_axis(Operation* op, int64_t dim);
// For the ops that only move elements.
LogicalResult expect_moved(Operation* op, DimsRef expected);

LogicalResult verify_same_shape(Operation* op);
LogicalResult verify_along(Operation* op, int64_t dim);
LogicalResult verify_elementwise(Operation* op, unsigned operands);
LogicalResult verify_reduction(Operation* op, std::optional<DimsRef> dims, bool keep_dim);

// verify_ttir_ops.cpp
LogicalResult verify_constant(Operation* op, mlir::ElementsAttr value);
LogicalResult verify_arange(Operation* op, int64_t start, int64_t end, int64_t step, int64_t dim);
LogicalResult verify_bitcast_convert(Operation* op);
LogicalResult verify_slice_dynamic(ttir::SliceDynamicOp op);
LogicalResult verify_index(ttir::IndexOp op);
LogicalResult verify_index_select(ttir::IndexSelectOp op);
LogicalResult verify_transpose(ttir::TransposeOp op);
LogicalResult verify_repeat_interleave(ttir::RepeatInterleaveOp op);
LogicalResult verify_reverse(ttir::ReverseOp op);
LogicalResult verify_dot_general(ttir::DotGeneralOp op);
LogicalResult verify_global_pool(Operation* op);

// verify_collectives.cpp
LogicalResult expect_mesh_axis(Operation* op, int64_t mesh_axis);
LogicalResult verify_exchange(Operation* op, int64_t mesh_axis, std::optional<int64_t> split,
                              std::optional<int64_t> joined);
LogicalResult verify_distributed_norm(ttir::DistributedRmsNormOp op);
LogicalResult verify_constraint(Operation* op, DimsRef sharding);
LogicalResult verify_parts(Operation* op, Value whole, Value part, DimsRef sharding);

}  // namespace tensim::compiler
