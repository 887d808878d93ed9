"""Compute-kernel and program configs. The binder of each function reads and checks them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from tensim import _native
from tensim.ttnn.memory import Fields
from tensim.ttnn.types import Arch, CoreRangeSet, DataType, GridLike, Layout, MathFidelity, TensorMemoryLayout

_LOFI = MathFidelity["LoFi"]


@dataclass(kw_only=True)
class WormholeComputeKernelConfig:
    math_fidelity: MathFidelity = _LOFI
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False

    def fields(self) -> Fields:
        return {
            "fidelity": self.math_fidelity.value,
            "fp32_dest_acc": self.fp32_dest_acc_en,
            "packer_l1_acc": self.packer_l1_acc,
            "approximate": self.math_approx_mode,
            "dst_full_sync": self.dst_full_sync_en,
        }


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    math_fidelity: MathFidelity = _LOFI,
    math_approx_mode: bool = True,
    fp32_dest_acc_en: bool = False,
    packer_l1_acc: bool = False,
    dst_full_sync_en: bool = False,
) -> WormholeComputeKernelConfig:
    return device_kernel_config or WormholeComputeKernelConfig(
        math_fidelity=math_fidelity,
        math_approx_mode=math_approx_mode,
        fp32_dest_acc_en=fp32_dest_acc_en,
        packer_l1_acc=packer_l1_acc,
        dst_full_sync_en=dst_full_sync_en,
    )


UnaryOpType = Enum("UnaryOpType", _native.UNARY_OP_TYPES)  # type: ignore[misc]


class Config:
    """A binder gets it as a record of its attributes, named for its class."""


class UnaryWithParam(Config):
    def __init__(self, op_type: Enum, *params: float) -> None:
        self.op_type = op_type
        self.params = params


ActivationLike = UnaryWithParam | Enum | str | Sequence[object]


class GeluVariant(Enum):
    Accurate = 0
    FastLut = 1
    Tanh = 2


@dataclass(kw_only=True)
class MatmulConfig(Config):
    in0_block_w: int
    per_core_M: int
    per_core_N: int


@dataclass(kw_only=True)
class MatmulMultiCoreReuseProgramConfig(MatmulConfig):
    compute_with_storage_grid_size: GridLike
    out_subblock_h: int
    out_subblock_w: int


@dataclass(kw_only=True)
class _MulticastConfig(MatmulMultiCoreReuseProgramConfig):
    out_block_h: int | None = None
    out_block_w: int | None = None
    fused_activation: ActivationLike | None = None


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastProgramConfig(_MulticastConfig):
    transpose_mcast: bool
    fuse_batch: bool = True


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCast1DProgramConfig(_MulticastConfig):
    fuse_batch: bool
    mcast_in0: bool


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(MatmulConfig):
    fused_activation: ActivationLike | None = None


@dataclass(kw_only=True)
class LayerNormShardedMultiCoreProgramConfig(Config):
    compute_with_storage_grid_size: GridLike
    subblock_w: int
    block_h: int
    block_w: int
    inplace: bool


@dataclass(kw_only=True)
class SDPAProgramConfig(Config):
    compute_with_storage_grid_size: GridLike
    q_chunk_size: int
    k_chunk_size: int
    exp_approx_mode: bool | None = None
    max_cores_per_head_batch: int = 16


@dataclass(kw_only=True)
class Conv2dConfig(Config):
    weights_dtype: DataType | None = None
    activation: ActivationLike | None = None
    deallocate_activation: bool = False
    reallocate_halo_output: bool = True
    config_tensors_in_dram: bool = False
    act_block_h_override: int = 0
    act_block_w_div: int = 1
    reshard_if_not_optimal: bool = False
    override_sharding_config: bool = False
    shard_layout: TensorMemoryLayout | None = None
    core_grid: CoreRangeSet | None = None
    transpose_shards: bool = False
    output_layout: Layout = Layout.TILE
    enable_act_double_buffer: bool = False
    enable_weights_double_buffer: bool = False
    full_inner_dim: bool = False
    enable_kernel_stride_folding: bool | None = None
    enable_activation_reuse: bool = False
    force_split_reader: bool | None = None
    override_output_sharding_config: bool = False


SliceType = Enum("SliceType", "L1Full DRAMSliceHeight DRAMSliceWidth")


@dataclass(kw_only=True)
class Op2DSliceConfig(Config):
    slice_type: SliceType
    num_slices: int = 0


Conv2dSliceConfig = Op2DSliceConfig
Conv2dL1Full = Op2DL1Full = SliceType.L1Full
Conv2dDRAMSliceHeight = Op2DDRAMSliceHeight = SliceType.DRAMSliceHeight
Conv2dDRAMSliceWidth = Op2DDRAMSliceWidth = SliceType.DRAMSliceWidth
Conv2dL1FullSliceConfig = Op2DL1FullSliceConfig = object()
