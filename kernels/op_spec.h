// OpSpec: everything that decides what one op does on the device, as a plain value.
// The compiler and the reader of device profiles both produce it, and the kernels consume it.
#pragma once

#include <variant>

#include "kernels/attention/params.h"
#include "kernels/collectives/params.h"
#include "kernels/conv/params.h"
#include "kernels/custom/params.h"
#include "kernels/eltwise/params.h"
#include "kernels/indexing/params.h"
#include "kernels/layout/params.h"
#include "kernels/matmul/params.h"
#include "kernels/memory/params.h"
#include "kernels/normalization/params.h"
#include "kernels/reduction/params.h"
#include "kernels/shape/params.h"
#include "kernels/tensor_spec.h"

namespace tensim::kernels {

BOOST_DEFINE_FIXED_ENUM_CLASS(MathFidelity, uint8_t, LoFi, HiFi2, HiFi3, HiFi4)

// TTNN's compute kernel config. Elementwise and data-movement ops take none, and ignore it.
struct ComputeConfig {
  MathFidelity fidelity = MathFidelity::HiFi4;
  bool fp32_dest_acc = false;
  bool packer_l1_acc = false;
  bool approximate = false;
  bool dst_full_sync = false;
  bool operator==(const ComputeConfig&) const = default;
};
BOOST_DESCRIBE_STRUCT(ComputeConfig, (), (fidelity, fp32_dest_acc, packer_l1_acc, approximate, dst_full_sync))

// Every kind of op, a family to a line.
// clang-format off
using OpParams = std::variant<
    Matmul, MinimalMatmul,
    Unary, Binary, Where,
    Reduce, ArgMax, CumSum, IntegralImage, TopK,
    Softmax, LayerNorm, GroupNorm, BatchNorm,
    Tilize, Untilize,
    ToMemory, Move,
    Reshape, Permute, Slice, Split, Concat, Repeat, Pad,
    Embedding, Gather, Scatter, UpdateCache, FillCache,
    Conv2d, Pool2d, Halo, PaddedSlice, SliceWrite, Upsample, GridSample,
    Sdpa, SdpaDecode, CreateHeads, ConcatHeads, RotaryEmbedding,
    AllGather, ReduceScatter, AllToAll, PointToPoint, RingAttention, AllReduce, MeshPartition,
    Custom>;
// clang-format on

struct OpSpec {
  OpParams params;
  std::vector<TensorSpec> inputs;  // In the order that the params' comment gives.
  std::vector<TensorSpec> outputs;
  ComputeConfig compute;
  bool operator==(const OpSpec& other) const;  // A NaN among the params equals itself.
};
BOOST_DESCRIBE_STRUCT(OpSpec, (), (params, inputs, outputs, compute))

// Null unless the op works across chips.
const ChipGroup* group_of(const OpSpec& op);

struct OpSpecHash {
  size_t operator()(const OpSpec& spec) const;
};

}  // namespace tensim::kernels
