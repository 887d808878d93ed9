// Stands in for the types of TTNN's C++ headers, which no package ships. The fields are those of its Python bindings.
// test_cpp.py adds the functions, from the symbols of the wheel's library.
// NOLINTBEGIN
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace ttsl {
template <typename T, size_t = 8>
struct SmallVector : std::vector<T> {
  using std::vector<T>::vector;
};
template <typename T, typename Tag>
struct StrongType {};
}  // namespace ttsl

namespace tt {
enum class ARCH { WORMHOLE_B0, BLACKHOLE };
}

namespace tt::tt_fabric {
enum class Topology { Linear, Ring };
enum class FabricConfig { FABRIC_1D, FABRIC_1D_RING };
void SetFabricConfig(FabricConfig);
}  // namespace tt::tt_fabric

namespace tt::tt_metal {
enum class DataType { FLOAT32, BFLOAT16, BFLOAT8_B, BFLOAT4_B, INT32, UINT32, UINT16, UINT8 };
enum class Layout { TILE, ROW_MAJOR };
enum class BufferType { DRAM, L1 };
enum class TensorMemoryLayout { INTERLEAVED, HEIGHT_SHARDED, WIDTH_SHARDED, BLOCK_SHARDED };
enum class ShardOrientation { ROW_MAJOR, COL_MAJOR };
enum class MathFidelity { LoFi, HiFi2, HiFi3, HiFi4 };
enum class DispatchCoreType { WORKER, ETH };
enum class DispatchCoreAxis { ROW, COL };
struct DispatchCoreConfig {
  DispatchCoreType type;
  DispatchCoreAxis axis;
};
struct Shape {
  explicit Shape(std::initializer_list<uint32_t> = {});
  explicit Shape(const ttsl::SmallVector<uint32_t>&);
  uint64_t volume() const;
  uint32_t operator[](int) const;
};
struct CoreCoord {
  size_t x, y;
};
struct CoreRange {
  CoreCoord start, end;
};
struct CoreRangeSet {
  explicit CoreRangeSet(const std::vector<CoreRange>&);
};
struct ShardSpec {
  ShardSpec(const CoreRangeSet&, const std::array<uint32_t, 2>&, ShardOrientation);
};
struct MemoryConfig {
  MemoryConfig();
  MemoryConfig(TensorMemoryLayout, BufferType, std::optional<ShardSpec> = {});
};
struct PageConfig {
  Layout layout;
};
struct TensorLayout {
  TensorLayout(DataType, const PageConfig&, const MemoryConfig&);
};
struct TensorSpec {
  TensorSpec(Shape, TensorLayout);
};
namespace distributed {
struct MeshShape {
  MeshShape(uint32_t, uint32_t);
};
struct MeshCoordinate {
  MeshCoordinate(uint32_t, uint32_t);
};
struct MeshDevice {
  size_t num_devices() const;
  std::shared_ptr<MeshDevice> create_submesh(const MeshShape&);
  bool close();
  CoreCoord compute_with_storage_grid_size() const;
  ARCH arch() const;
};
}  // namespace distributed
}  // namespace tt::tt_metal

namespace ttnn {
using namespace tt::tt_metal;
using tt::tt_metal::distributed::MeshCoordinate;
using tt::tt_metal::distributed::MeshDevice;
using tt::tt_metal::distributed::MeshShape;

struct Tensor {
  template <typename T>
  static Tensor from_vector(std::vector<T>&&, const TensorSpec&);
  template <typename T>
  std::vector<T> to_vector() const;
  DataType dtype() const;
  const Shape& logical_shape() const;
  void deallocate(bool);
};
struct ComputeKernelConfig {
  MathFidelity math_fidelity;
  bool math_approx_mode, fp32_dest_acc_en, packer_l1_acc, dst_full_sync_en;
};
using WormholeComputeKernelConfig = ComputeKernelConfig;

namespace operations::unary {
enum class UnaryOpType { UNARY_OP_TYPES };
enum class SigmoidMode { ACCURATE };
template <typename... Params>
struct BasicUnaryWithParam {
  BasicUnaryWithParam(UnaryOpType, float = 0, float = 0);
  template <typename... Others>
  BasicUnaryWithParam(const BasicUnaryWithParam<Others...>&);
};
using UnaryWithParam = BasicUnaryWithParam<float>;
using EltwiseUnaryWithParam = BasicUnaryWithParam<float, int, unsigned>;
}  // namespace operations::unary
using Fused = std::optional<operations::unary::UnaryWithParam>;

namespace operations::matmul {
struct MatmulMultiCoreReuseProgramConfig {
  CoreCoord compute_with_storage_grid_size;
  size_t in0_block_w, out_subblock_h, out_subblock_w, per_core_M, per_core_N;
};
struct MatmulMultiCoreReuseMultiCastProgramConfig {
  CoreCoord compute_with_storage_grid_size;
  size_t in0_block_w, out_subblock_h, out_subblock_w, out_block_h, out_block_w, per_core_M, per_core_N;
  bool transpose_mcast;
  Fused fused_activation;
  bool fuse_batch;
};
struct MatmulMultiCoreReuseMultiCast1DProgramConfig {
  CoreCoord compute_with_storage_grid_size;
  size_t in0_block_w, out_subblock_h, out_subblock_w, out_block_h, out_block_w, per_core_M, per_core_N;
  bool fuse_batch;
  Fused fused_activation;
  bool mcast_in0;
};
struct MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig {
  size_t in0_block_w, per_core_M, per_core_N;
  Fused fused_activation;
};
}  // namespace operations::matmul

namespace experimental::prim {
struct MinimalMatmulConfig {
  uint32_t M_block_size, K_block_size, N_block_size, subblock_h, subblock_w;
  CoreCoord compute_with_storage_grid_size;
};
}  // namespace experimental::prim

namespace operations::transformer {
struct SDPAProgramConfig {
  CoreCoord compute_with_storage_grid_size;
  size_t q_chunk_size, k_chunk_size;
  std::optional<bool> exp_approx_mode;
};
}  // namespace operations::transformer

namespace operations::op_slicing {
struct Op2DSliceConfig {
  enum class SliceType { DRAM_HEIGHT, DRAM_WIDTH, L1_FULL } slice_type;
  uint32_t num_slices;
};
}  // namespace operations::op_slicing

namespace prim {
enum class EmbeddingsType { GENERIC };
struct LayerNormShardedMultiCoreProgramConfig {
  CoreCoord compute_with_storage_grid_size;
  size_t subblock_w, block_h, block_w;
  bool inplace;
};
struct Conv2dConfig {
  std::optional<DataType> weights_dtype;
  Fused activation;
  bool config_tensors_in_dram;
  uint32_t act_block_h_override;
  bool override_sharding_config;
  std::optional<TensorMemoryLayout> shard_layout;
  std::optional<CoreRangeSet> core_grid;
  bool transpose_shards;
  Layout output_layout;
  bool enable_act_double_buffer, enable_weights_double_buffer, full_inner_dim;
  std::optional<bool> enable_kernel_stride_folding;
  bool override_output_sharding_config;
};
}  // namespace prim

// A template in the headers, so it has no symbol.
template <typename T>
Tensor full(const Shape&, T, std::optional<DataType>, std::optional<Layout>);
}  // namespace ttnn
// NOLINTEND
