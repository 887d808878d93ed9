// One description for each family of TTIR ops that has several spellings. An op is valid if it can be described;
// if not, the reason is reported at the op.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

// Marks a convolution or a pool whose result is [1, 1, N*H*W, C]. Only the importer meets one.
inline constexpr llvm::StringLiteral kFlatResult = "ttir.flat_result";

// Over one, two or three spatial dimensions. With one, the window's height is 1.
struct Convolution {
  Dims input_order;  // The places of N, the spatial dimensions and C.
  Dims output_order;
  Dims weight_order;  // The places of O, I and the spatial dimensions.
  int64_t groups = 1;
  Dims spacing;            // For each spatial dimension, the distance between input pixels once zero-stuffed.
  kernels::Window window;  // Over the zero-stuffed input.
  kernels::WindowAxis depth;
};

FailureOr<Convolution> describe_convolution(ttir::Conv1dOp op);
FailureOr<Convolution> describe_convolution(ttir::Conv2dOp op);
FailureOr<Convolution> describe_convolution(ttir::Conv3dOp op);
FailureOr<Convolution> describe_convolution(ttir::ConvTranspose2dOp op);
FailureOr<Convolution> describe_convolution(ttir::ConvolutionOp op);

struct Pool {
  Dims order;  // The places of N, H, W and C.
  kernels::Window window;
  Dims overhang;  // With ceil_mode, what it added to the far padding of H and W.
};

FailureOr<Pool> describe_pool(ttir::MaxPool2dOp op);
FailureOr<Pool> describe_pool(ttir::AvgPool2dOp op);
FailureOr<Pool> describe_pool(ttir::PoolingOp op);

// The boxes of an operand that StableHLO's gather reads, or its scatter writes.
struct IndexedSlices {
  Dims sizes;          // Of a box, in each dimension of the operand.
  Dims kept;           // The operand's dimensions that appear in the slices,
  Dims offset_dims;    // and their places there. The slices' other dimensions are those of `batch`.
  Dims batch;          // The shape of the indices, less the index vector.
  Dims indexed;        // The operand's dimension for each entry of an index vector.
  Dims batching;       // The operand's dimensions that follow a dimension of `batch`,
  Dims batching_dims;  // and which.
  int64_t index_vector_dim = 0;
};

FailureOr<IndexedSlices> describe_slices(ttir::GatherOp op);
FailureOr<IndexedSlices> describe_slices(ttir::ScatterSlicesOp op);

// What x[i, :, j] selects.
struct TensorIndexing {
  Dims batch;         // The shape that the indices broadcast to.
  int64_t place = 0;  // Where `batch` lies in `selected`: as the indexed dimensions do if they adjoin, or else first.
  Dims selected;
};

FailureOr<TensorIndexing> describe_indexing(ttir::IndexTensorOp op);
FailureOr<TensorIndexing> describe_indexing(ttir::IndexPutOp op);

}  // namespace tensim::compiler
