"""Compute-kernel and program configs. The binder of each function reads and checks them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from typing import TypeVar

from tensim import _native
from tensim.errors import Error
from tensim.ttnn.cores import CoreRangeSet, GridLike
from tensim.ttnn.memory import Fields
from tensim.ttnn.types import Arch, DataType, Layout, MathFidelity, TensorMemoryLayout

_T = TypeVar("_T")
_LOFI = MathFidelity["LoFi"]

ThrottleLevel = Enum("ThrottleLevel", "NO_THROTTLE LEVEL_1 LEVEL_2 LEVEL_3 LEVEL_4 LEVEL_5")
PaddingMode = Enum("PaddingMode", "Zeros Replicate")
LossReductionMode = Enum("LossReductionMode", "NONE MEAN SUM")
EmbeddingsType = Enum("EmbeddingsType", "GENERIC PADDED BINARY")
ReduceType = Enum("ReduceType", "Sum Mean Max Min Std Var Prod")
MoEActivationFunction = Enum("MoEActivationFunction", "SILU SWIGLU GELU CLAMPED_SILU")
SigmoidMode = Enum("SigmoidMode", "Accurate AccurateWithFastExp FastApproximate")


def untimed(default: _T) -> _T:
    """A field that no binder reads. With another value, the op is timed as with this one, and says so."""
    return field(default=default, metadata={"is_timed_anyway": True})


def refused(default: _T) -> _T:
    """A field that no binder reads, and whose other values would make another op."""
    return field(default=default, metadata={"is_timed_anyway": False})


def approximations(argument: object) -> list[str]:
    """What a config asks for that is not modelled. Raises an Error if the op cannot do without it."""
    if not isinstance(argument, Config | WormholeComputeKernelConfig) or not is_dataclass(argument):
        return []
    changed = [each for each in fields(argument) if each.metadata and getattr(argument, each.name) != each.default]
    for each in changed:
        if not each.metadata["is_timed_anyway"]:
            raise Error(f"{each.name}={getattr(argument, each.name)} is not modelled")
    return [f"it is timed without its config's {each.name}" for each in changed]


@dataclass(kw_only=True)
class WormholeComputeKernelConfig:
    math_fidelity: MathFidelity = _LOFI
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False
    throttle_level: ThrottleLevel = untimed(ThrottleLevel.NO_THROTTLE)

    def fields(self) -> Fields:
        return {
            "fidelity": self.math_fidelity.value,
            "fp32_dest_acc": self.fp32_dest_acc_en,
            "packer_l1_acc": self.packer_l1_acc,
            "approximate": self.math_approx_mode,
            "dst_full_sync": self.dst_full_sync_en,
        }


BlackholeComputeKernelConfig = DeviceComputeKernelConfig = WormholeComputeKernelConfig


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    math_fidelity: MathFidelity = _LOFI,
    math_approx_mode: bool = True,
    fp32_dest_acc_en: bool = False,
    packer_l1_acc: bool = False,
    dst_full_sync_en: bool = False,
    throttle_level: ThrottleLevel = ThrottleLevel.NO_THROTTLE,
) -> WormholeComputeKernelConfig:
    return device_kernel_config or WormholeComputeKernelConfig(
        math_fidelity=math_fidelity,
        math_approx_mode=math_approx_mode,
        fp32_dest_acc_en=fp32_dest_acc_en,
        packer_l1_acc=packer_l1_acc,
        dst_full_sync_en=dst_full_sync_en,
        throttle_level=throttle_level,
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
    allowed_worker_cores: CoreRangeSet | None = untimed(None)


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
    gather_in0: bool = refused(False)
    hop_cores: CoreRangeSet = untimed(CoreRangeSet([]))
    num_global_cb_receivers: int = 1
    """It counts only with `gather_in0`."""
    untilize_out: bool = refused(False)
    stream_in1: bool = untimed(False)


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(MatmulConfig):
    fused_activation: ActivationLike | None = None
    num_workers_per_dram_bank: int = untimed(1)


@dataclass(kw_only=True)
class MinimalMatmulConfig(Config):
    M_block_size: int = 1
    K_block_size: int = 1
    N_block_size: int = 1
    subblock_h: int = 1
    subblock_w: int = 1
    compute_with_storage_grid_size: GridLike = (1, 1)


@dataclass(kw_only=True)
class _NormConfig(Config):
    legacy_reduction: bool = untimed(False)
    legacy_rsqrt: bool = untimed(False)
    use_welford: bool = untimed(False)


class LayerNormDefaultProgramConfig(_NormConfig):
    pass


@dataclass(kw_only=True)
class LayerNormShardedMultiCoreProgramConfig(_NormConfig):
    compute_with_storage_grid_size: GridLike
    subblock_w: int
    block_h: int
    block_w: int
    inplace: bool


class SoftmaxDefaultProgramConfig(Config):
    pass


@dataclass(kw_only=True)
class SoftmaxShardedMultiCoreProgramConfig(Config):
    compute_with_storage_grid_size: GridLike
    subblock_w: int
    block_h: int
    block_w: int


@dataclass(kw_only=True)
class SDPAProgramConfig(Config):
    compute_with_storage_grid_size: GridLike
    q_chunk_size: int
    k_chunk_size: int
    exp_approx_mode: bool | None = None
    max_cores_per_head_batch: int = 16
    sub_core_grids: CoreRangeSet | None = untimed(None)
    max_k_splits: int = untimed(1)
    matmul_math_fidelity: MathFidelity | None = untimed(None)
    segmented_accumulation: bool = untimed(False)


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
    padding_mode: PaddingMode = refused(PaddingMode.Zeros)
    in_place: bool = untimed(False)
    """TTNN had it until late 2025, and the code that TT-XLA generated then gives it."""


Conv1dConfig = Conv2dConfig


@dataclass(kw_only=True)
class Conv3dConfig(Config):
    weights_dtype: DataType = DataType.BFLOAT16
    output_layout: Layout = Layout.ROW_MAJOR
    T_out_block: int = 1
    W_out_block: int = 1
    H_out_block: int = 1
    C_out_block: int = 0
    C_in_block: int = 0
    dilation: Sequence[int] = (1, 1, 1)
    alignment: int = 32
    compute_with_storage_grid_size: GridLike = (1, 1)


def get_conv_output_dim(input: int, window: int, stride: int = 1, pad: int = 0, dilation: int = 1) -> int:
    return _native.WindowAxis(input, window, stride, dilation, pad, pad).count(False)


SliceType = Enum("SliceType", "L1Full DRAMSliceHeight DRAMSliceWidth")


@dataclass(kw_only=True)
class Op2DSliceConfig(Config):
    slice_type: SliceType
    num_slices: int = 0

    SliceTypeEnum = SliceType


Conv2dSliceConfig = Op2DSliceConfig
Conv2dL1Full = Op2DL1Full = SliceType.L1Full
Conv2dDRAMSliceHeight = Op2DDRAMSliceHeight = SliceType.DRAMSliceHeight
Conv2dDRAMSliceWidth = Op2DDRAMSliceWidth = SliceType.DRAMSliceWidth
Conv2dL1FullSliceConfig = Op2DL1FullSliceConfig = object()
